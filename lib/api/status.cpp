#include "api/status.hpp"

#include "api/words.hpp"

namespace jobflow::api {

std::string_view to_string(StepState state) {
  return word_for(state, step_state_words);
}

std::string_view to_string(Phase phase) {
  return word_for(phase, phase_words);
}

std::string_view to_string(PodPhase phase) {
  return word_for(phase, pod_phase_words);
}

}  // namespace jobflow::api
