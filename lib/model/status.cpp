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

void ItemCounts::count(const NodeRecord& item) {
  const StepState state = shown_state(item);
  ++total;
  succeeded += state == StepState::Succeeded ? 1 : 0;
  failed += state == StepState::Failed ? 1 : 0;
  running += state == StepState::Running ? 1 : 0;
  skipped += item.stopped() ? 1 : 0;
  done += item.done() ? 1 : 0;
}

StepState shown_state(const NodeRecord& node) {
  switch (node.state) {
    case NodeState::Live:
      return StepState::Running;
    case NodeState::FannedOut:
      return node.run.was_running ? StepState::Running : StepState::Pending;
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
