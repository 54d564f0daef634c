// Reads the policies of a flow or step. build_graph() checks whether their targets exist.
#pragma once

#include <string>
#include <unordered_set>

#include "model/spec.hpp"
#include "validate/field.hpp"

namespace jobflow::validate {

// Reads the names of a failure policy's rules, which must be unique. Flows and JobSets name their rules alike.
class RuleNames {
 public:
  // Returns the next rule's name, or its default if it has none. Returns an empty text for a bad name.
  std::string read_next(const Field& field);

 private:
  std::size_t count_ = 0;
  std::unordered_set<std::string> taken_;
};

// Returns zero if the field is absent or bad. `instead_of_zero` is the advice for a user who wrote a limit of zero.
model::Duration read_time_limit(const Field& field, std::string_view instead_of_zero = "leave it out for no limit");
// What `policy` leaves out comes from `inherited`.
model::RetryPolicy read_retry_policy(const Field& policy, const model::RetryPolicy& inherited);
model::SuccessPolicy read_success_policy(const Field& policy);
model::FailurePolicy read_failure_policy(const Field& policy);

}  // namespace jobflow::validate
