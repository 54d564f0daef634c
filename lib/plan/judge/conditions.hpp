// What one target means to a step that waits for it.
#pragma once

#include "plan/expand/nodes.hpp"
#include "plan/pass.hpp"

namespace jobflow::plan {

// All that the steps which wait for a node can see of it.
struct Standing {
  enum class State : std::uint8_t { Waits, Runs, Succeeded, Failed, Stopped };
  State state = State::Waits;
  model::SkipCause cause = model::SkipCause::None;  // of Stopped
  bool stopping = false;                            // it has ended, but its pods may still be running
  bool operator==(const Standing&) const = default;

  bool unfinished() const { return state == State::Waits || state == State::Runs; }
};
Standing standing_of(const Pass& pass, const model::NodeRecord& node);

// Whether a condition holds, of one target or of all.
struct Verdict {
  enum class State : std::uint8_t { Waits, Holds, Never };
  State state = State::Waits;
  model::SkipCause cause = model::SkipCause::None;  // of Never
  const model::NodeRecord* target = nullptr;        // the one that decided Never
  std::optional<std::string> unmet;                 // or else the entry of `if` that did, in words

  bool holds() const { return state == State::Holds; }
  bool never() const { return state == State::Never; }
};

// Leaves out the step's probe, which only a look at the target's job can judge.
Verdict judge_standing(const model::DependsOn& depends_on, Standing target);
// With the probe.
Verdict judge_target(const Pass& pass, const Nodes& nodes, NodeIndex node, GroupIndex target);
// Of all targets, given how many hold and how many never can.
Verdict::State judge_counts(const Group& group, std::size_t holding, std::size_t lost);
// A probe passes, and a target runs, only for a while. A skip by an `if` that was judged meanwhile outlasts that.
bool was_skipped_beside_targets(const Nodes& nodes, NodeIndex node);
// Of all targets, by looking at each.
Verdict judge_targets(const Pass& pass, const Nodes& nodes, NodeIndex node);

// Of a node whose targets let it start. A value that its `if` cannot compare is left for its start to fail on.
Verdict judge_requirements(const Pass& pass, const Nodes& nodes, NodeIndex node, model::Outcome outcome);

// What an item's twin means to it.
Verdict judge_twin(const Pass& pass, const Nodes& nodes, NodeIndex twin);

// The probes of this target that the node waits for: one for each live job, once all of its items have one or have
// ended.
std::vector<WantedProbe> wanted_probes(const Pass& pass, const Nodes& nodes, NodeIndex node, GroupIndex target);

}  // namespace jobflow::plan
