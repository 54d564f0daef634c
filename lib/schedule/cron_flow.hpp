// A CronJobFlow, and the flows that it makes.
#pragma once

#include "model/flow.hpp"
#include "schedule/cron.hpp"
#include "validate/validate.hpp"

namespace jobflow::schedule {

inline constexpr std::string_view cron_flow_kind = "CronJobFlow";

// The enumerators must stay in the order of their words in the CRD.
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
  model::Errors errors;       // these include the errors of the flow template
};

// Never throws on bad input: whatever is wrong is in the result's `errors`.
CronFlow read_cron_flow(const json::Value& object, const validate::ValidationOptions& options, Instant now);

// The name of the flow that a schedule makes for this time. Existing flows are found by it, so it must not change.
std::string flow_name(std::string_view schedule, Instant time);
// Reads the time back from a name that flow_name() made. Returns nothing if the name does not end in a time.
std::optional<Instant> time_of_flow(std::string_view name);

// Builds the JobFlow for that time. It has no owner reference yet.
json::Document make_flow(const CronFlow& schedule, Instant time);
// Turns the paths of errors in such a JobFlow into paths in the CronJobFlow, under spec.flowTemplate.
model::Errors in_template(model::Errors errors);

}  // namespace jobflow::schedule
