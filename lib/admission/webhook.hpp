// The validating webhook, without its HTTP server.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "validate/validate.hpp"

namespace jobflow::admission {

// The body is always JSON: an AdmissionReview with code 200, whatever the verdict, and otherwise a Status.
struct Reply {
  int code = 200;
  std::string body;
};

// What the operator's caches know. Where they cannot tell, nothing counts as missing.
struct Lookups {
  // For a JobFlowTemplate, `name` is its model::flow_template_key().
  std::function<bool(std::string_view ns, std::string_view name)> template_exists;
  // The kind with its description, if there is one.
  std::function<std::optional<model::JobKind>(const model::JobKind&)> describe = [](const model::JobKind&) {
    return std::optional<model::JobKind>();
  };
  // Why no step can run as this kind, or an empty text.
  std::function<std::string(const model::JobKind&)> obstacle = [](const model::JobKind&) { return std::string(); };
};

class Webhook {
 public:
  Webhook(validate::ValidationOptions options, Lookups lookups);

  // Serves /validate/PLURAL for each kind that users write. `path` has no query. The server limits the size of `body`.
  Reply handle(std::string_view path, std::string_view body) const;

 private:
  validate::ValidationOptions options_;
  Lookups lookups_;
};

}  // namespace jobflow::admission
