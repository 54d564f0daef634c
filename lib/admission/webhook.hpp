// The validating webhook, without its HTTP server.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "validate/validate.hpp"

namespace jobflow::admission {

// The body is always JSON: an AdmissionReview with code 200, whatever the verdict, and otherwise a Status.
struct Reply {
  int code = 200;
  std::string body;
};

using TemplateExists = std::function<bool(std::string_view ns, std::string_view name)>;

class Webhook {
 public:
  Webhook(validate::ValidationOptions options, TemplateExists template_exists);

  // Serves /validate/jobflows and /validate/jobtemplates. `path` has no query. The server limits the size of `body`.
  Reply handle(std::string_view path, std::string_view body) const;

 private:
  validate::ValidationOptions options_;
  TemplateExists template_exists_;
};

}  // namespace jobflow::admission
