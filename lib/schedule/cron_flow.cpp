#include "schedule/cron_flow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/digest.hpp"
#include "base/numbers.hpp"
#include "model/names.hpp"
#include "store/load_flow.hpp"
#include "validate/inline_jobs/check_metadata.hpp"
#include "validate/schema/unknown_fields.hpp"

namespace jobflow::schedule {
namespace {

using model::ErrorType;
using validate::Field;

constexpr auto concurrency_words = std::to_array<std::string_view>({"Allow", "Forbid", "Replace", "Enqueue"});
constexpr std::int64_t max_catch_up = 1000;
constexpr std::size_t max_schedule_bytes = 1000;

Cron read_times(const Field& spec, Instant now) {
  const std::optional<Zone> zone = Zone::find(spec["timeZone"].text().value_or("UTC"));
  if (!zone) spec["timeZone"].report(ErrorType::Invalid, "must name a zone of the tz database, such as Europe/Paris");
  const Field schedule = spec["schedule"].required();
  const auto text = schedule.text(validate::syntax::anything, max_schedule_bytes);
  if (!text || !zone) return {};
  try {
    const Cron times(*text, *zone);
    if (!times.next(now)) schedule.report(ErrorType::Invalid, "that date never comes");
    return times;
  } catch (const BadCron& error) {
    schedule.report(ErrorType::Invalid, error.what());
    return {};
  }
}

// The server would refuse such a flow, but cannot tell from the template. Newer fields of jobs and pods must pass.
bool is_refused_in_flow(const model::FieldError& unknown) {
  constexpr auto open_parts =
      std::to_array<std::string_view>({".job.", ".jobSpec.", ".container.", ".pod.", ".claim.", "metadata."});
  return std::ranges::none_of(open_parts,
                              [&](std::string_view part) { return unknown.path.find(part) != std::string::npos; });
}

}  // namespace

CronFlow read_cron_flow(const json::Value& object, const validate::ValidationOptions& options, Instant now) {
  CronFlow result{.meta = validate::read_metadata(object)};
  const Field root(object, "", result.errors);
  validate::check_metadata(root["metadata"], options.strict);
  const Field spec = root["spec"].required().object();
  result.timetable = fmt::format("{} {}", json::text(spec["schedule"].value()), json::text(spec["timeZone"].value()));
  result.times = read_times(spec, now);
  result.suspend = spec["suspend"].flag().value_or(false);
  if (const auto seconds = spec["startingDeadlineSeconds"].integer(0)) result.starting_deadline.emplace(*seconds);
  result.concurrency = static_cast<Concurrency>(spec["concurrencyPolicy"].one_of(concurrency_words).value_or(0));
  result.catch_up = spec["catchUp"].integer(0, max_catch_up).value_or(result.catch_up);
  result.successful_flows_kept = spec["successfulFlowsHistoryLimit"].integer(0).value_or(result.successful_flows_kept);
  result.failed_flows_kept = spec["failedFlowsHistoryLimit"].integer(0).value_or(result.failed_flows_kept);

  const Field flow_template = spec["flowTemplate"].required().object();
  const Field metadata = flow_template["metadata"].object();
  metadata["labels"].object();
  metadata["annotations"].object();
  flow_template["spec"].object()["params"].object();
  if (flow_template["spec"].required().value().IsObject() && flow_template.shallow()) {
    result.flow_template = json::dump(flow_template.value());
    std::ranges::copy_if(validate::unknown_fields(object), std::back_inserter(result.errors), is_refused_in_flow);
    // A bad name has been reported, and would be again as the flow's.
    CronFlow trial = result;
    trial.meta.name = "schedule";
    std::ranges::move(in_template(store::load_flow(make_flow(trial, now), options).errors),
                      std::back_inserter(result.errors));
  }
  validate::drop_echoes(result.errors);
  return result;
}

std::string flow_name(std::string_view schedule, Instant time) {
  constexpr std::size_t longest_start = 52;
  constexpr std::size_t hash_length = 8;
  std::string start(schedule);
  if (start.size() > longest_start) {
    start.resize(start.find_last_not_of(".-", longest_start - hash_length - 2) + 1);
    start += '-' + digest(schedule, hash_length);
  }
  return fmt::format("{}-{}", start, time.time_since_epoch().count());
}

std::optional<Instant> time_of_flow(std::string_view name) {
  std::string_view digits = name.substr(name.rfind('-') + 1);
  std::uint32_t seconds = 0;
  if (!take_number(digits, seconds, 10) || !digits.empty()) return std::nullopt;
  return Instant(std::chrono::seconds(seconds));
}

json::Document make_flow(const CronFlow& schedule, Instant time) {
  const json::Document given = json::parse(schedule.flow_template);
  json::Document flow;
  json::Editor root(flow);
  root.set("apiVersion", model::flow_group_version).set("kind", "JobFlow").copy("spec", json::at(given, "spec"));
  const std::string local = schedule.times.zone().format(time);
  root.object("spec")
      .object("params")
      .set("scheduledTime", local)
      .set("scheduledDate", local.substr(0, local.find('T')));
  json::Editor metadata = root.object("metadata").set("name", flow_name(schedule.meta.name, time));
  for (const std::string_view map : {"labels", "annotations"}) {
    if (const json::Value& entries = json::at(given, "metadata", map); entries.IsObject()) metadata.copy(map, entries);
  }
  metadata.object("labels").set(model::key::schedule, model::label_value(schedule.meta.name));
  return flow;
}

model::Errors in_template(model::Errors errors) {
  for (model::FieldError& error : errors) error.path.insert(0, "spec.flowTemplate.");
  return errors;
}

}  // namespace jobflow::schedule
