// The policies of a flow or step. Whether their targets exist is for build_graph() to say.
#pragma once

#include <string>
#include <unordered_set>

#include "model/spec.hpp"
#include "validate/field.hpp"

namespace jobflow::validate {

// The names of a failure policy's rules. Flows and JobSets share the form.
class RuleNames {
 public:
  // With its default filled in. Empty if it is bad.
  std::string read_next(const Field& field);

 private:
  std::size_t count_ = 0;
  std::unordered_set<std::string> taken_;
};

// Zero if it is absent or bad.
model::Duration read_time_limit(const Field& field, std::string_view instead_of_zero = "leave it out for no limit");
// What `policy` leaves out comes from `inherited`.
model::RetryPolicy read_retry_policy(const Field& policy, const model::RetryPolicy& inherited);
model::SuccessPolicy read_success_policy(const Field& policy);
model::FailurePolicy read_failure_policy(const Field& policy);

}  // namespace jobflow::validate
