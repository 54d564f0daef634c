// The policies of a flow or step. Whether their targets exist is for build_graph() to say.
#pragma once

#include "api/field.hpp"
#include "api/spec.hpp"

namespace jobflow::api {

Quantifier read_quantifier(const Field& word);
// What `policy` leaves out comes from `inherited`.
RetryPolicy read_retry_policy(const Field& policy, const RetryPolicy& inherited);
SuccessPolicy read_success_policy(const Field& policy);
FailurePolicy read_failure_policy(const Field& policy);

}  // namespace jobflow::api
