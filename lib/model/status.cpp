#include "model/status.hpp"

#include "model/words.hpp"

namespace jobflow::model {

std::string_view to_string(StepState state) {
  return word_for(state, step_state_words);
}

std::string_view to_string(Phase phase) {
  return word_for(phase, phase_words);
}

std::string_view to_string(PodPhase phase) {
  return word_for(phase, pod_phase_words);
}

}  // namespace jobflow::model
