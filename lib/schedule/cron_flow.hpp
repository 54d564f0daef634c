// A CronJobFlow, and the flows that it makes.
#pragma once

#include "model/flow.hpp"
#include "schedule/cron.hpp"
#include "validate/validate.hpp"

namespace jobflow::schedule {

inline constexpr std::string_view cron_flow_kind = "CronJobFlow";

// In the order of their words in the CRD.
enum class Concurrency : std::uint8_t { Allow, Forbid, Replace, Enqueue };

struct CronFlow {
  model::Metadata meta;
  std::string timetable;  // its `schedule` and `timeZone` as written, to tell when they change
  Cron times;
  bool suspend = false;
  std::optional<std::chrono::seconds> starting_deadline;
  Concurrency concurrency = Concurrency::Allow;
  std::size_t catch_up = 1;
  std::size_t successful_flows_kept = 3;
  std::size_t failed_flows_kept = 1;
  std::string flow_template;  // JSON text
  model::Errors errors;       // the template's too
};

// Never throws on bad input.
CronFlow read_cron_flow(const json::Value& object, const validate::ValidationOptions& options, Instant now);

// A stored format.
std::string flow_name(std::string_view schedule, Instant time);
// Empty if the name is not one of those.
std::optional<Instant> time_of_flow(std::string_view name);

// The JobFlow of that time, with no owner.
json::Document make_flow(const CronFlow& schedule, Instant time);
// Gives errors about such a flow the paths that they have in its schedule.
model::Errors in_template(model::Errors errors);

}  // namespace jobflow::schedule
