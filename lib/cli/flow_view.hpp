// A flow as its readers see it: the steps of the spec, each with what the status says of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/flow.hpp"
#include "api/status_codec.hpp"

namespace jobflow::cli {

bool is_live(api::StepState state);
bool has_ended(api::StepState state);

struct StepView {
  std::string name;
  api::DependsOn depends_on;
  api::StepState state = api::StepState::Waiting;
  api::Note note;
  api::Attempt attempt = 0;  // the latest; 0 before the first
  std::string job;           // of that attempt
  bool outdated = false;
  bool done = false;  // counts as progress
  std::optional<api::Time> start_time;
  std::optional<api::Time> completion_time;

  bool live() const { return is_live(state); }
  bool ended() const { return has_ended(state); }
};

struct FlowView {
  std::string ns;
  std::string name;
  api::Phase phase = api::Phase::Pending;
  bool suspended = false;
  bool observed = false;  // the status describes the present spec
  bool ordered = false;   // the graph is sound, so each step comes after its targets
  std::optional<api::Time> start_time;
  std::optional<api::Time> completion_time;
  std::string last_edit;
  std::vector<std::string> problems;  // why nothing starts
  std::string managed_by;             // empty for this operator
  std::vector<StepView> steps;

  bool ended() const { return observed && (phase == api::Phase::Succeed || phase == api::Phase::Failed); }
  bool succeeded() const { return ended() && phase == api::Phase::Succeed && problems.empty(); }
  std::size_t count(api::StepState state) const;
  std::size_t steps_done() const;
  const StepView* find(std::string_view step) const;
};

// Also serves a flow that is invalid, has no status, or is run by Volcano's controller.
FlowView view_flow(const api::Flow& flow, const api::StoredStatus& stored);

}  // namespace jobflow::cli
