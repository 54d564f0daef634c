// The names that manifests/operator gives, and to which its roles are limited.
#pragma once

namespace jobflow::app::installed {

inline constexpr const char* lease = "jobflow-operator";
inline constexpr const char* webhook_configuration = "jobflow-operator";
inline constexpr const char* webhook_service = "jobflow-webhook";
inline constexpr const char* webhook_secret = "jobflow-webhook-cert";

}  // namespace jobflow::app::installed
