#include <fmt/format.h>

#include <limits>

#include "model/names.hpp"
#include "model/words.hpp"
#include "store/record_codec.hpp"
#include "store/record_fields.hpp"

namespace jobflow::store {
namespace {

using json::at;

std::string text_at(const json::Value& object, std::string_view key) {
  return std::string(json::text(at(object, key)));
}

std::int64_t number_at(const json::Value& object, std::string_view key, std::int64_t absent, std::int64_t largest) {
  const json::Value& value = at(object, key);
  const auto number = value.IsNull() ? absent : json::integer(value).value_or(-1);
  if (number < 0 || number > largest) throw UnreadableRecord(fmt::format("{} is out of range", key));
  return number;
}

std::uint32_t count_at(const json::Value& object, std::string_view key, std::uint32_t absent = 0) {
  return static_cast<std::uint32_t>(number_at(object, key, absent, std::numeric_limits<std::int32_t>::max()));
}

model::Time milliseconds_at(const json::Value& object, std::string_view key) {
  constexpr std::int64_t far_future = std::int64_t{1} << 50;
  return model::Time(model::Duration(number_at(object, key, 0, far_future)));
}

template <class Enum>
Enum word_at(const json::Value& object, std::string_view key, std::span<const std::string_view> words) {
  const auto value = model::value_for<Enum>(json::text(at(object, key)), words);
  if (!value) throw UnreadableRecord(fmt::format("{} has an unknown value", key));
  return *value;
}

std::vector<model::RunRef> runs_at(const json::Value& object, std::size_t steps) {
  auto runs = decode_runs(json::text(at(object, "after")), steps);
  if (!runs) throw UnreadableRecord("after is no list of runs");
  return std::move(*runs);
}

std::string read_job_name(const json::Value& entry, std::string_view flow, const model::StepRecord& step) {
  if (at(entry, "job").IsString()) return text_at(entry, "job");
  if (at(entry, "record", "nameLength").IsNull()) return implied_job(flow, step.name, step.attempt);
  const std::size_t length = count_at(at(entry, "record"), "nameLength");
  return length < model::shortest_hashed_length ? "" : model::hashed_job_name(flow, step.name, step.attempt, length);
}

void read_rest(const json::Value& rest, std::size_t steps, model::StepRecord& step) {
  step.retry_at = milliseconds_at(rest, "retryAt");
  step.skip = word_at<model::Skip>(rest, "skip", model::skip_words);
  step.cancelling = json::is_true(at(rest, "cancelling"));
  step.reopened = json::is_true(at(rest, "reopened"));
  if (at(rest, "newerDefinition").IsString()) step.newer_definition = text_at(rest, "newerDefinition");
  step.pack_domain = text_at(rest, "packDomain");
  step.rerun_cause = text_at(rest, "cause");
  for (const json::Value& past : json::items(at(rest, "past"))) {
    step.past.push_back({count_at(past, "run"), runs_at(past, steps)});
  }
}

model::StepStatus read_step(const json::Value& entry, std::string_view flow, std::size_t steps,
                            model::StepRecord& step) {
  const json::Value& rest = at(entry, "record");
  model::StepStatus status{word_at<model::StepState>(entry, "state", model::step_state_words),
                           {text_at(entry, "reason"), text_at(entry, "message")}};
  step.progress = at(rest, "progress").IsNull() ? implied_progress(status.state)
                                                : word_at<model::Progress>(rest, "progress", model::progress_words);
  step.attempt = count_at(entry, "attempt", implied_attempt(step.progress));
  step.run = count_at(entry, "run", step.attempt * implied_attempt(step.progress));
  if (step.run > step.attempt) throw UnreadableRecord("run is past attempt");
  step.job = read_job_name(entry, flow, step);
  step.outdated = json::is_true(at(entry, "outdated"));
  step.start_time = read_time(at(entry, "startTime"));
  step.completion_time = read_time(at(entry, "completionTime"));
  step.definition = text_at(entry, "definition");
  step.after = runs_at(entry, steps);
  step.retries = count_at(entry, "retries");
  step.rerun = json::integer(at(entry, "rerun")).value_or(0);
  read_rest(rest, steps, step);

  if (status.state == model::StepState::Blocked) {
    step.block = model::Block{status.note};
  } else if (status.state >= model::StepState::Succeeded || status.note.reason == "RetryBackoff") {
    step.note = status.note;
  }
  return status;
}

}  // namespace

model::Record read_record(const json::Value& holder, std::string_view flow_name,
                          std::vector<model::StepStatus>& steps) {
  const json::Value& rest = at(holder, "record");
  if (const std::uint32_t format = count_at(rest, "format"); format != record_format) {
    throw UnreadableRecord(fmt::format("it has format {}, and this release reads format {}", format, record_format));
  }
  if (!at(holder, "steps").IsArray()) throw UnreadableRecord("steps is missing");
  const auto present = json::items(at(holder, "steps"));
  const auto removed = json::items(at(rest, "removed"));
  const std::size_t total = present.size() + removed.size();

  model::Record record;
  record.present = static_cast<model::StepIndex>(present.size());
  record.steps.reserve(total);
  for (std::size_t index = 0; index < total; ++index) {
    const json::Value& entry = index < present.size() ? present[index] : removed[index - present.size()];
    try {
      std::string name = text_at(entry, "name");
      if (record.find(model::step_key(name))) throw UnreadableRecord("name is there twice");
      model::StepStatus status = read_step(entry, flow_name, total, record.steps[record.add(std::move(name))]);
      if (index < present.size()) steps.push_back(std::move(status));
    } catch (const UnreadableRecord& error) {
      throw UnreadableRecord(index < present.size()
                                 ? fmt::format("steps[{}].{}", index, error.what())
                                 : fmt::format("record.removed[{}].{}", index - present.size(), error.what()));
    }
  }
  record.generation = number_at(rest, "generation", 0, std::numeric_limits<std::int64_t>::max() / 2);
  record.last_edit = text_at(rest, "lastEdit");
  record.attempt_floor = count_at(rest, "attemptFloor");
  if (!at(rest, "idleSince").IsNull()) record.idle_since = milliseconds_at(rest, "idleSince");
  record.recheck = json::is_true(at(rest, "recheck"));
  record.stock_defaults = json::is_true(at(rest, "stockDefaults"));
  record.pins = {text_at(rest, "queueName"), text_at(rest, "priorityClass"), text_at(rest, "packDomain"),
                 json::is_true(at(rest, "suspended"))};
  return record;
}

}  // namespace jobflow::store
