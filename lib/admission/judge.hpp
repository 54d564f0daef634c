// Decides whether to allow the creation or update of an object, and what to warn of.
#pragma once

#include "admission/review.hpp"
#include "admission/webhook.hpp"

namespace jobflow::admission {

Ruling judge_flow(const Review& request, const validate::ValidationOptions& options, const Lookups& lookups);
Ruling judge_schedule(const Review& request, const validate::ValidationOptions& options, const Lookups& lookups);
Ruling judge_flow_template(const Review& request, const validate::ValidationOptions& options, const Lookups& lookups);
Ruling judge_template(const Review& request);

}  // namespace jobflow::admission
