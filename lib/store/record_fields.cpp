#include "store/record_fields.hpp"

#include <charconv>

#include "base/time.hpp"
#include "model/names.hpp"

namespace jobflow::store {
namespace {

bool take(std::string_view& text, char letter) {
  if (!text.starts_with(letter)) return false;
  text.remove_prefix(1);
  return true;
}

bool take_number(std::string_view& text, std::uint32_t& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  text = {end, text.end()};
  return error == std::errc();
}

}  // namespace

model::Progress implied_progress(model::StepState state) {
  switch (state) {
    case model::StepState::Pending:
    case model::StepState::Running:
      return model::Progress::Live;
    case model::StepState::Succeeded:
      return model::Progress::Succeeded;
    case model::StepState::Failed:
      return model::Progress::Failed;
    case model::StepState::Cancelled:
      return model::Progress::Cancelled;
    default:
      return model::Progress::NotStarted;
  }
}

model::Attempt implied_attempt(model::Progress progress) {
  return progress == model::Progress::NotStarted ? 0 : 1;
}

std::string implied_job(std::string_view flow, std::string_view step, model::Attempt attempt) {
  if (attempt == 0) return {};
  return attempt == 1 ? model::plain_job_name(flow, step) : model::hashed_job_name(flow, step, attempt);
}

std::string encode_runs(const std::vector<model::RunRef>& runs) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < runs.size(); first = ++last) {
    while (last + 1 < runs.size() && runs[last + 1] == model::RunRef{runs[last].step + 1, runs[last].run}) ++last;
    if (!text.empty()) text += ',';
    text += std::to_string(runs[first].step);
    if (last != first) text.append("-").append(std::to_string(runs[last].step));
    if (runs[first].run != 1) text.append(":").append(std::to_string(runs[first].run));
  }
  return text;
}

std::optional<std::vector<model::RunRef>> decode_runs(std::string_view text, std::size_t steps) {
  std::vector<model::RunRef> runs;
  while (!text.empty()) {
    model::RunRef first{.run = 1};
    if ((!runs.empty() && !take(text, ',')) || !take_number(text, first.step)) return std::nullopt;
    model::StepIndex last = first.step;
    if (take(text, '-') && !take_number(text, last)) return std::nullopt;
    if (take(text, ':') && !take_number(text, first.run)) return std::nullopt;
    if (last < first.step || last >= steps || (!runs.empty() && first < runs.back())) return std::nullopt;
    for (; first.step <= last; ++first.step) runs.push_back(first);
  }
  return runs;
}

void write_time(json::Writer& out, std::string_view key, std::optional<model::Time> time) {
  if (time) out.text(key, format_time(std::chrono::floor<std::chrono::seconds>(*time)));
}

std::optional<model::Time> read_time(const json::Value& value) {
  return parse_time(json::text(value));
}

}  // namespace jobflow::store
