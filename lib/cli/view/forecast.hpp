// Runs the operator's planner on an edit that is not stored yet.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/flow.hpp"
#include "plan/edit/edit.hpp"
#include "store/status_codec.hpp"

namespace jobflow::cli {

struct Forecast {
  std::vector<plan::Change> changes;                        // of several for one step, the last one tells the outcome
  std::map<std::string, std::string, std::less<>> skipped;  // each step that is skipped afterwards, and why
  std::map<std::string, std::string, std::less<>> cancelled_jobs;  // by step
  model::Errors refusals;  // if there are any, `changes` says what the edit asks for
};

// `flow` must be valid and have the generation that it will be stored with. `jobs` is empty if they are not known.
Forecast forecast(const model::Flow& flow, const store::StoredStatus& stored,
                  const std::optional<std::vector<model::Job>>& jobs);

}  // namespace jobflow::cli
