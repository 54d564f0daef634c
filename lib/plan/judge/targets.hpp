// Judges a step's `dependsOn`, given the states of its targets.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

// A node's state as the steps that wait for it see it.
struct Standing {
  enum class State : std::uint8_t { Waits, Runs, Succeeded, Failed, Stopped };

  State state = State::Waits;
  model::SkipCause cause = model::SkipCause::None;  // set if it is Stopped: skipped or cancelled
  bool stopping = false;                            // it has ended, but its pods may still be running

  bool operator==(const Standing&) const = default;
  bool unfinished() const { return state == State::Waits || state == State::Runs; }
};

Standing standing_of(const Pass& pass, const model::NodeRecord& node);

// Whether a condition holds, may yet hold, or never can.
struct Verdict {
  enum class State : std::uint8_t { Waits, Holds, Never };

  State state = State::Waits;
  model::SkipCause cause = model::SkipCause::None;  // with Never, why the node is to be skipped
  const model::NodeRecord* target = nullptr;        // the target that decided Never
  model::SparseText unmet;                          // if no target did, what is wrong with the node's own `if` or list

  bool holds() const { return state == State::Holds; }
  bool never() const { return state == State::Never; }
};

// Judges one target by its state alone, and ignores the step's probe.
Verdict judge_standing(const model::DependsOn& depends_on, Standing target);
// Judges one target, and takes the step's probe into account.
Verdict judge_target(const Pass& pass, const Group& group, const Group& target);
// Judges an item's twin, or the head of the step that `forEach.of` names.
Verdict judge_twin(const Pass& pass, const Node& twin);

// Judges all of the step's targets together, given how many hold and how many never can.
Verdict::State judge_counts(const Group& group, std::size_t holding, std::size_t lost);
// Judges all of the step's targets, and names the one to blame for Never. Takes time in proportion to their number.
Verdict judge_targets(const Pass& pass, const Group& group);

// The probes of this target that the step waits for, one for each live job. For a target with items there are none
// until every item has a job to probe or has ended.
std::vector<WantedProbe> wanted_probes(const Pass& pass, const Group& group, const Group& target);

}  // namespace jobflow::plan
