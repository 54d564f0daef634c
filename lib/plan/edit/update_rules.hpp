// Enforces the webhook's rules on updates a second time, since an edit can bypass the webhook.
#pragma once

#include "plan/pass/pass.hpp"

namespace jobflow::plan {

// Returns the forbidden changes. If there are none, it records the present settings as accepted.
model::Errors check_update_rules(Pass& pass);

}  // namespace jobflow::plan
