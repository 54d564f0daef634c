// A record stores each node as a line of text. Each field of the line is one of these tag letters and a value, with
// numbers in base 36. Stored records hold the letters, so they must not change.
#pragma once

#include <string_view>

#include "model/names.hpp"
#include "model/record/node_record.hpp"

namespace jobflow::store {

inline constexpr int number_base = 36;
inline constexpr std::size_t max_name_bytes = 253;

// One letter for each model::NodeState, in its order.
inline constexpr std::string_view state_letters = "WLUBSFKCO";

namespace tag {
inline constexpr char attempt = 'a';
inline constexpr char run = 'r';
inline constexpr char retries = 'n';
inline constexpr char retry_at = 't';
inline constexpr char running_since = 'g';
inline constexpr char was_running = 'w';
inline constexpr char rerun = 'x';
inline constexpr char retry_failed = 'R';
inline constexpr char unlisted = 'l';
inline constexpr char skip_cause = 'k';
inline constexpr char skip_number = 'S';  // without its sign
inline constexpr char if_digest = 'I';
inline constexpr char for_failed_twin = 'F';
inline constexpr char cancelling = 'c';
inline constexpr char aborted = 'A';  // in place of `cancelling`
inline constexpr char reopened = 'e';
inline constexpr char outdated = 'o';
inline constexpr char definition = 'd';
inline constexpr char item_definition = 'i';  // in place of `definition`; a position in NodeTables::texts
inline constexpr char newer_definition = 'D';
inline constexpr char pack_domain = 'z';
inline constexpr char job_length = 'j';
inline constexpr char job = 'J';
inline constexpr char reason = 'y';
inline constexpr char pod_cause = 'Y';
inline constexpr char exit_code = 'X';
inline constexpr char template_digest = 'T';
inline constexpr char newer_template = 'N';
inline constexpr char template_kept = 'K';
inline constexpr char rerun_at = 'E';
inline constexpr char output_name = 'v';
// The value of the output named just before it. An item's values are stored outside its line.
inline constexpr char output_value = 'V';
inline constexpr char result_key = 'H';  // an item's key is stored outside its line too
inline constexpr char must_run = 'Q';
inline constexpr char extension_name = '+';
inline constexpr char extension_value = '=';  // of the extension just before it
inline constexpr char past_run = 'p';
inline constexpr char after = '^';  // the trace of the past run just before it, or else of the node
// The remaining tags hold model::NodeDetails, which are only for human readers.
inline constexpr char message = 'm';
inline constexpr char block_reason = 'b';
inline constexpr char block_message = 'B';
inline constexpr char rerun_cause = 'u';
inline constexpr char start_time = 's';
inline constexpr char completion_time = 'f';
inline constexpr char phase = 'h';
inline constexpr char phase_time = '@';  // of the phase just before it
}  // namespace tag

// The attempt number of a line that has no `attempt` field. If the line has no `run` field, its run is its attempt
// where this function returns 1, and none otherwise.
inline model::Attempt implied_attempt(model::NodeState state) {
  return state == model::NodeState::Waiting || state == model::NodeState::Skipped ? 0 : 1;
}

// The name of the job of the node's latest attempt, so that the record need not store it. `length` is that of a hashed
// name; without it, the usual name is returned.
inline std::string derived_job(std::string_view flow, std::string_view step, const model::NodeRecord& node,
                               std::optional<std::size_t> length = std::nullopt) {
  const bool item = node.is_item();
  const std::size_t room = length.value_or(model::usual_hashed_length);
  if (node.attempt == 0 || room < (item ? model::shortest_item_length : model::shortest_hashed_length)) return {};
  if (item) return model::item_job_name(flow, step, node.id, node.attempt, room);
  return node.attempt == 1 && !length ? model::plain_job_name(flow, step)
                                      : model::hashed_job_name(flow, step, node.attempt, room);
}

}  // namespace jobflow::store
