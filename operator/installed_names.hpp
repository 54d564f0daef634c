// The names of objects that manifests/operator installs. The operator's roles let it update only the Lease, Secret and
// webhook configuration of these names.
#pragma once

namespace jobflow::app::installed {

inline constexpr const char* lease = "jobflow-operator";
inline constexpr const char* webhook_configuration = "jobflow-operator";
inline constexpr const char* webhook_service = "jobflow-webhook";
inline constexpr const char* webhook_secret = "jobflow-webhook-cert";

}  // namespace jobflow::app::installed
