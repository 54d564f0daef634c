// Decides on the creation or update of an object.
#pragma once

#include "admission/review.hpp"
#include "admission/webhook.hpp"

namespace jobflow::admission {

Verdict judge_flow(const Request& request, const validate::ValidationOptions& options,
                   const TemplateExists& template_exists);
Verdict judge_schedule(const Request& request, const validate::ValidationOptions& options,
                       const TemplateExists& template_exists);
Verdict judge_template(const Request& request);

}  // namespace jobflow::admission
