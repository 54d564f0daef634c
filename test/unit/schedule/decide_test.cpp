#include "schedule/decide.hpp"

#include <catch2/catch.hpp>

#include "support/flow_text.hpp"
#include "unit/validate/validation_table.hpp"

namespace jobflow::schedule {
namespace {

Instant at(std::int64_t seconds) {
  return Instant(std::chrono::seconds(seconds));
}

CronFlow read(std::string_view spec) {
  return read_cron_flow(testing::object_with("CronJobFlow", spec), {.strict = true}, at(0));
}

TEST_CASE("of the times that have passed, the newest run, as the policy allows") {
  const auto [fields, has_active_flow, decided] = GENERATE(table<std::string, bool, std::string>({
      {"", true, "start 300, missed 4"},
      {"catchUp: 3", true, "start 180, missed 2"},
      {"catchUp: 1000", false, "start 60, missed 0"},
      {"catchUp: 0", false, "give up, missed 5"},
      {"catchUp: 3, startingDeadlineSeconds: 90", false, "start 240, missed 3"},
      {"startingDeadlineSeconds: 29", false, "give up, missed 5"},
      {"catchUp: 3, concurrencyPolicy: Enqueue", false, "start 180, missed 2"},
      {"catchUp: 3, concurrencyPolicy: Enqueue", true, "wait, missed 0"},
      {"catchUp: 3, concurrencyPolicy: Forbid", false, "start 300, missed 4"},
      {"concurrencyPolicy: Forbid", true, "wait, missed 0"},
      {"concurrencyPolicy: Replace", true, "replace, missed 0"},
      {"suspend: true", false, "wait, missed 0"},
  }));
  INFO(fields);
  const CronFlow cron = read("schedule: '* * * * *', flowTemplate: {spec: {}}, " + fields);
  const Decision decision = decide(cron, {{at(0), {.active = has_active_flow}}}, at(0), at(330));
  std::string action = decision.replace ? "replace" : "wait";
  if (decision.give_up_until) action = "give up";
  if (decision.start) action = fmt::format("start {}", decision.start->time_since_epoch().count());
  CHECK(fmt::format("{}, missed {}", action, decision.missed) == decided);
}

TEST_CASE("an outage of years is counted only so far") {
  const Decision decision =
      decide(read("schedule: '@every 1s', flowTemplate: {spec: {}}"), {}, at(0), at(1'000'000'000));
  CHECK((decision.start == at(1'000'000'000) && decision.missed == most_missed_counted));
}

TEST_CASE("each outcome has its own history limit, and an active flow is in neither") {
  const CronFlow cron = read("schedule: '@daily', flowTemplate: {spec: {}}, successfulFlowsHistoryLimit: 2");
  const OwnedFlow succeeded{.active = false, .succeeded_at = at(9)};
  OwnedFlows flows = {{at(1), {}}, {at(2), succeeded}, {at(3), {.active = false}}, {at(4), succeeded}};
  CHECK(!oldest_to_prune(cron, flows));
  flows[at(5)] = {.active = false};
  CHECK((oldest_to_prune(cron, flows) == at(3)));
}

TEST_CASE("the name of a flow is a stored format") {
  CHECK(flow_name("etl", at(1767225600)) == "etl-1767225600");
  const std::string name = flow_name(std::string(42, 'a') + ".and-a-good-deal-more", at(1767225600));
  CHECK(name == std::string(42, 'a') + "-tjoarh4q-1767225600");
  CHECK((time_of_flow(name) == at(1767225600) && !time_of_flow("etl-x7k2p")));
}

TEST_CASE("a schedule and its template are checked") {
  testing::check_rows(
      "spec.", [](const std::string& spec) { return read(spec).errors; },
      {
          {"schedule: '@daily', flowTemplate: {spec: {flows: [{name: a, env: {D: $(params.scheduledDate)}}]}}", ""},
          {"", "schedule Required, flowTemplate Required, flowTemplate.spec Required"},
          {"schedule: '0 0 30 2 *', flowTemplate: {spec: {}}", "schedule Invalid"},
          {"schedule: '@daily', timeZone: Mars/Olympus, catchUp: -1, flowTemplate: {spec: {}}",
           "timeZone Invalid, catchUp Invalid"},
          {"schedule: '@daily', flowTemplate: {spec: {flows: [{name: a, dependsOn: {targets: [b]}}]}}",
           "flowTemplate.spec.flows[0].dependsOn.targets[0] NotFound"},
          {"schedule: '@daily', flowTemplate: {spec: {flow: []}}", "flowTemplate.spec.flow Forbidden"},
          {"schedule: '@daily', flowTemplate: {spec: {params: []}}", "flowTemplate.spec.params TypeInvalid"},
      });
}

}  // namespace
}  // namespace jobflow::schedule
