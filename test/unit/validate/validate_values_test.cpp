#include <catch2/catch.hpp>

#include "support/flow_text.hpp"
#include "validate/schema/unknown_fields.hpp"
#include "validate/validate.hpp"
#include "validate/values/shell_warnings.hpp"

namespace jobflow::validate {
namespace {

using Catch::Contains;

// `step` holds fields of b. Step a gives the output x.
json::Document flow(std::string_view step, std::string_view rest = "") {
  return testing::flow_with(fmt::format("flows: [{{name: a, outputs: [x]}}, {{name: b, {}}}], {}", step, rest));
}

std::string errors_of(const json::Value& object) {
  return model::to_string(read_flow(object, {.strict = true}).errors, 1000);
}

TEST_CASE("a bad field of the short form is named, with its cause") {
  const auto [step, rest, error] = GENERATE(table<std::string, std::string, std::string>({
      {"env: {A: $(params.rte)}", "params: {rate: 1}",
       "spec.flows[1].env[A]: Invalid value: $(params.rte): there is no such parameter"},
      {"container: {image: i, args: [$(steps.c.state)]}", "",
       "spec.flows[1].container.args[0]: Invalid value: $(steps.c.state): there is no such step"},
      {"pod: {hostname: $(steps.a.outputs.y)}", "", "declares no such output"},
      {"env: {A: $(flow.nmae)}", "", "a reference is $(params.NAME)"},
      {"", "env: {A: $(steps.a.outputs.x)}", "spec.env[A]: Invalid value: $(steps.a.outputs.x): the flow's own fields"},
      {"env: {A: $(steps.b.state)}", "", "forms a cycle: b -> b"},
      {"env: {A: $(steps.a.state)}, dependsOn: {when: Failed}", "", R"(must lead to step "a")"},
      {"container: {command: [x]}", "", "container.image: Required value"},
      {"container: {image: i, resources: {limits: {cpu: $(params.n)}}}", "params: {'n': lots}",
       "limits[cpu]: Invalid value: \"lots\""},
      {"patch: {jobSpec: {minAvailable: $(params.p)}}", "params: {p: 1.5}", "which is no count"},
      {"env: {A: [1]}", "", "env[A]: Invalid value: [...]: must be a text"},
      {"env: {'A=B': c}", "", "without '='"},
      {"labels: {a: 'no spaces'}", "", "spec.flows[1].labels[a]"},
      {"outputs: [x, x]", "", "outputs[1]: Duplicate"},
      {"outputs: [a.b]", "", "letters, digits"},
      {"if: [{value: $(params.p), operator: Gt, values: [1]}]", "params: {p: high}", "must be a number"},
      {"if: [{value: 1, operator: Gt, values: [1, 2]}]", "", "must be one number"},
      {"if: [{value: 1, operator: Is, values: [1]}]", "", "Unsupported value"},
      {"", "params: {p: {a: 1}}", "spec.params[p]"},
      {"", "workspace: {mountPath: /w}", "exactly one of claim and claimName"},
      {"", "workspace: {mountPath: w, claimName: c}", "must be an absolute path"},
      {"env: {A: $(params.p)}", "params: {p: " + testing::repeated("x", 131'072) + "}", "takes more than 130816 bytes"},
  }));
  CHECK_THAT(errors_of(flow(step, rest)), Contains(error));
}

TEST_CASE("a reference to a step makes it a target, unless the step has a condition of its own") {
  const model::Flow plain = read_flow(flow("patch: {jobSpec: {minAvailable: $(steps.a.outputs.x)}}"), {.strict = true});
  CHECK(plain.errors.empty());
  CHECK(plain.spec.steps[1].depends_on.targets == std::vector<std::string>{"a"});
  const model::Flow handler = read_flow(flow("dependsOn: {targets: [a]}}, {name: c, env: {A: $(steps.a.state)}, "
                                             "dependsOn: {targets: [b], when: Finished}"),
                                        {});
  CHECK(handler.errors.empty());
  CHECK(handler.spec.steps[2].depends_on.targets == std::vector<std::string>{"b"});
}

TEST_CASE("a flow without parameters or outputs has no references in its jobs") {
  CHECK(
      errors_of(testing::flow_with("env: {A: b}, flows: [{name: a, patch: {jobSpec: {queue: $(params.q)}}}]")).empty());
}

TEST_CASE("a small flow that would expand without bound is refused") {
  const std::string value = testing::repeated("x", 100'000);
  CHECK_THAT(errors_of(testing::flow_with(
                 fmt::format("params: {{p: {}}}, {}", value, testing::chain(400, "env: {A: $(params.p)}")))),
             Contains("passes 32 MiB"));
  CHECK_THAT(errors_of(flow(fmt::format("pod: {{hostname: {}}}", testing::repeated("$(params.p)", 11)),
                            "params: {p: " + value + "}")),
             Contains("takes more than"));
}

TEST_CASE("a misspelt field is found inside a container or a pod") {
  CHECK_THAT(model::to_string(unknown_fields(flow("container: {imge: i}", "pod: {nodeSelecter: {}}")), 500),
             Contains(R"(container.imge: Forbidden: unknown field; did you mean "image"?)") &&
                 Contains("spec.pod.nodeSelecter"));
}

TEST_CASE("an output in a shell's script earns a warning, and one among its arguments does not") {
  CHECK(
      shell_warnings(flow("container: {command: [/bin/bash, -ec], args: ['echo $(steps.a.outputs.x)']}")).at(0).path ==
      "spec.flows[1].container.args[0]");
  CHECK(shell_warnings(flow("container: {command: [sh, -c, 'echo $1', sh, $(steps.a.outputs.x)]}")).empty());
}

}  // namespace
}  // namespace jobflow::validate
