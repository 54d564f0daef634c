#include "model/status.hpp"

#include "model/words.hpp"

namespace jobflow::model {

std::string_view to_string(StepState state) {
  return word_for(state, step_state_words);
}

std::string_view to_string(Phase phase) {
  return word_for(phase, phase_words);
}

std::string_view to_string(Outcome outcome) {
  return word_for(outcome, outcome_words);
}

std::string_view to_string(PodPhase phase) {
  return word_for(phase, pod_phase_words);
}

StepState shown_state(const NodeRecord& node) {
  switch (node.state) {
    case NodeState::Live:
      return StepState::Running;
    case NodeState::Succeeded:
      return StepState::Succeeded;
    case NodeState::AttemptFailed:
    case NodeState::Failed:
      return StepState::Failed;
    case NodeState::Skipped:
      return StepState::Skipped;
    case NodeState::Cancelled:
      return StepState::Cancelled;
    case NodeState::Waiting:
    case NodeState::Backoff:
      break;
  }
  return node.details.block ? StepState::Blocked : StepState::Waiting;
}

}  // namespace jobflow::model
