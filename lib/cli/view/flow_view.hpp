// A flow as its readers see it: the steps of the spec, each with what the status says of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/flow.hpp"
#include "store/read_status.hpp"

namespace jobflow::cli {

bool is_live(model::StepState state);
bool has_ended(model::StepState state);

struct StepView {
  std::string name;
  model::DependsOn depends_on;
  model::StepState state = model::StepState::Waiting;
  model::Note note;
  model::Attempt attempt = 0;  // the latest; 0 before the first
  std::string job;             // of that attempt
  bool has_run = false;        // false if an edit has given up the run that the attempt belongs to
  bool finally = false;
  bool stuck = false;    // its job is live but gets no further, and the note says why
  std::string approval;  // the token that it waits for
  model::PodFailure pod_failure;
  bool outdated = false;
  bool template_changed = false;
  model::Outputs outputs;                    // with its artifacts: see model::Products
  bool done = false;                         // counts as progress
  std::optional<model::Time> start_time;     // of the first attempt of its run
  std::optional<model::Time> running_since;  // of its latest attempt, if the status tells
  std::optional<model::Time> completion_time;
  bool fans_out = false;
  model::ItemCounts counts;
  std::vector<StepView> items;                     // those that the status lists, each named "train[rate=0.1]"
  std::string label;                               // of an item: "rate=0.1"
  model::Sparse<model::StepShortForm> short_form;  // empty for an item
  model::NodeId node = 0;
  model::JobKind kind = model::JobKind::Batch;  // as the spec has it, so Batch for a JobTemplate
  std::string flow_template;                    // the JobFlowTemplate that a sub-flow runs, if any
  // The steps of a sub-flow whose child has been read, each named by its path, such as "region[value=eu]/load".
  std::vector<StepView> inner;
  std::string child_uid;  // for an inner step, the uid of the child flow that it belongs to

  bool is_sub_flow() const { return kind == model::JobKind::Flow; }

  bool live() const { return is_live(state); }
  bool ended() const { return has_ended(state); }
};

struct FlowView {
  std::string ns;
  std::string name;
  model::Phase phase = model::Phase::Pending;
  bool suspended = false;
  bool stopped = false;
  bool limits_parallelism = false;
  std::optional<model::Outcome> interruption;
  bool observed = false;  // the status describes the present spec
  bool ordered = false;   // the graph is sound, so each step comes after its targets
  std::optional<model::Time> start_time;
  std::optional<model::Time> completion_time;
  std::string last_edit;
  model::TextMap params;
  std::vector<std::string> problems;  // why nothing starts
  std::string awaited_restore;        // why a flow from a backup waits, with the remedy
  std::string managed_by;             // empty for this operator
  std::vector<StepView> steps;
  std::string uid;
  std::string root;                    // of a child: the flow at the top of its tree
  std::string path;                    // of a child that was reached from there, such as "region[value=eu]/"
  std::optional<model::Time> deleted;  // set if only its history is left
  model::TextMap outputs;              // the outputs and artifacts that it hands to its caller

  bool ended() const { return observed && (phase == model::Phase::Succeed || phase == model::Phase::Failed); }
  bool succeeded() const { return ended() && phase == model::Phase::Succeed && problems.empty(); }
  std::size_t count(model::StepState state) const;
  // "3/8", where each item counts as a step.
  std::string progress() const;
  // The steps, each followed by the items that it lists and by its inner steps.
  std::vector<const StepView*> steps_and_items() const;
  // One word that tells more than the phase, such as Blocked or WaitingForApproval.
  std::string_view summary() const;
  const StepView* find(std::string_view step) const;
};

// Also works for a flow that is invalid, has no status, or is run by Volcano's controller.
FlowView view_flow(const model::Flow& flow, const model::StoredStatus& stored);
StepView view_item(std::string_view step, std::string label, const model::NodeRecord& record,
                   const model::StepStatus& status);

}  // namespace jobflow::cli
