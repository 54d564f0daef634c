// Gathers a flow's attempts. History has those that did not succeed, and the jobs and the status have the others.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/cluster/flow_jobs.hpp"
#include "cli/cluster/stored_items.hpp"
#include "store/history_entry.hpp"

namespace jobflow::cli {

struct PastAttempt {
  std::string step;
  std::string item;  // the item's label, or empty
  model::Attempt number = 0;
  std::string job;
  model::StepState state = model::StepState::Pending;
  model::Note cause;
  std::optional<model::Time> start;
  std::optional<model::Time> end;
  std::string pod;  // the pod whose log was saved, if any

  std::string name() const { return item.empty() ? step : step + "[" + item + "]"; }
};

bool is_attempt_of(const StepOrItem& wanted, const PastAttempt& attempt);

PastAttempt attempt_of(const model::Job& job);
PastAttempt attempt_of(const store::AttemptHistory& saved, model::Time end);

// Returns the attempts in the order in which they began.
std::vector<PastAttempt> attempts_of(const StoredFlow& stored, const std::vector<model::Job>& jobs,
                                     const std::vector<store::HistoryEntry>& entries);

}  // namespace jobflow::cli
