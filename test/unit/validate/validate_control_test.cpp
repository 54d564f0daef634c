#include "unit/validate/validation_table.hpp"

namespace jobflow::validate {
namespace {

TEST_CASE("the controls are checked") {
  testing::check_specs(
      "@", "spec.",
      {
          {"stop: true, timeout: 1h, flows: [{name: a, timeout: 1.5s, pendingTimeout: 5m, approval: Required}]", ""},
          {"stop: 'yes', timeout: 60", "stop TypeInvalid, timeout TypeInvalid"},
          {"flows: [{name: a, timeout: 0s, pendingTimeout: 1d, approval: required}]",
           "flows[0].timeout Invalid, flows[0].pendingTimeout Invalid, flows[0].approval NotSupported"},
          {"failurePolicy: {rules: [{onReasons: [OOMKilled, Disrupted, TimedOut], onExitCodes: [137, -1], action: "
           "Fail}]}",
           ""},
          {"failurePolicy: {rules: [{onExitCodes: [0, x], action: Fail}]}",
           "failurePolicy.rules[0].onExitCodes[0] Invalid, failurePolicy.rules[0].onExitCodes[1] TypeInvalid"},
      });
}

TEST_CASE("a time limit of zero is refused with what to write instead") {
  CHECK(testing::errors_of("timeout: 0s, flows: [{name: a}]").at(0).detail ==
        "must be at least 1ms; leave it out for no limit");
  CHECK(testing::errors_of("flows: [{name: a, cache: {maxAge: 0s}}]").at(0).detail ==
        "must be at least 1ms; leave out `cache` to reuse nothing");
}

TEST_CASE("a finally step has edges only to its like, and may refer to any step") {
  testing::check_specs("flows: [{name: f, finally: true}, {name: a, outputs: [x]}, {name: b, @}]", "spec.flows[2].",
                       {
                           {"finally: true, dependsOn: {targets: [f], when: Failed}, env: {A: $(steps.a.outputs.x) "
                            "$(flow.outcome) $(flow.failedSteps)}",
                            ""},
                           {"finally: true, dependsOn: {targets: [a]}", "dependsOn.targets Invalid"},
                           {"dependsOn: {targets: [f]}", "dependsOn.targets Invalid"},
                           {"env: {A: $(steps.f.state)}", "dependsOn.targets Invalid"},
                           {"env: {A: $(flow.outcome)}", "env[A] TypeInvalid"},
                       });
  CHECK(testing::brief(testing::errors_of("flows: [{name: f, finally: true}], successPolicy: {targets: [f]}")) ==
        "spec.successPolicy.targets Invalid");
}

TEST_CASE("tokens are read however the list is spaced") {
  const json::Document flow =
      testing::flow_with("", R"(annotations: {flow.volcano.sh/approved: " aaaaaaaaaaaa,,x , bbbbbbbbbbbb\n"})");
  CHECK(*read_metadata(flow).approved == model::ApprovalTokens{"aaaaaaaaaaaa", "bbbbbbbbbbbb"});
}

}  // namespace
}  // namespace jobflow::validate
