#include "unit/validate/validation_table.hpp"
#include "validate/short_form/room_warnings.hpp"

namespace jobflow::validate {
namespace {

using testing::check_specs;

constexpr std::string_view second_step =
    "params: {p: x}, workspace: {mountPath: /data/work, claimName: c}, flows: ["
    "{name: a, container: {image: i}, artifacts: {model: /out}, outputs: [x]}, {name: b, container: {image: i}, @}]";

TEST_CASE("scripts and output files") {
  constexpr std::size_t longest = std::size_t{128} << 10U;
  check_specs(second_step, "spec.flows[1].",
              {
                  {"script: 'echo $(date) $(params.other) $$'", ""},
                  {"script: " + std::string(longest, 'x'), ""},
                  {"script: " + std::string(longest + 1, 'x'), "script TooLong"},
                  {"script: ''", "script Required"},
                  {R"(script: "#!/bin/sh\r\ntrue")", "script Invalid"},
                  {"script: 'echo $(params.p)'", "script Invalid"},
                  {"script: 'echo $(steps.a.outputs.x)'", "script Invalid"},
                  {"script: x, outputFiles: {a: /dev/stdout, b: relative}", ""},
                  {"script: x, outputFiles: {a: ''}", "outputFiles[a] Required"},
                  {"script: x, outputFiles: {a: /a}, outputs: [a]", "outputFiles[a] Duplicate"},
                  {"outputFiles: {a: /a}", "container.command Required"},
              });
}

TEST_CASE("artifacts and inputs") {
  check_specs(second_step, "spec.flows[1].",
              {
                  {"artifacts: {a: /out, b: /data/work/out}, inputs: {/in: $(steps.a.artifacts.model)}", ""},
                  {"inputs: {/in: '$(steps.a.artifacts.model:-)'}", ""},
                  {"artifacts: {a: out}", "artifacts[a] Invalid"},
                  {"artifacts: {a: /out/..}", "artifacts[a] Invalid"},
                  {"artifacts: {a: /jobflow/x}", "artifacts[a] Invalid"},
                  {"artifacts: {a: /data}", "artifacts[a] Invalid"},
                  {"artifacts: {a: /out, b: /out/b}", "artifacts[b] Invalid"},
                  {"artifacts: {../a: /out}", "artifacts[../a] Invalid"},
                  {"artifacts: {a: /in/}, inputs: {/in: $(steps.a.artifacts.model)}", "inputs[/in] Invalid"},
                  {"inputs: {/in: $(steps.a.outputs.x)}", "inputs[/in] Invalid"},
                  {"inputs: {/in: $(steps.a.artifacts.other)}", "inputs[/in] Invalid"},
                  {"inputs: {/in: $(steps.c.artifacts.model)}", "inputs[/in] Invalid"},
                  {"env: {A: $(steps.a.artifacts.model)}", "env[A] TypeInvalid"},
              });
  check_specs("flows: [{name: a}], @", "spec.",
              {
                  {"artifactStore: Big", "artifactStore Invalid"},
                  {"artifactStore: big, artifactClaim: {storageClassName: fast}", "artifactClaim Forbidden"},
              });
}

TEST_CASE("a job of several pods on a claim that one node mounts draws a warning") {
  const auto warnings = [](const std::string& spec) {
    const model::Flow flow = read_flow(testing::flow_with(spec), {});
    REQUIRE(testing::brief(flow.errors).empty());
    return room_warnings(flow);
  };
  const auto flow_of = [](std::string_view job, std::string_view more = "") {
    return fmt::format("flows: [{{name: a, {}, artifacts: {{m: /out}}}}], {}", job, more);
  };
  constexpr std::string_view two_pods = "container: {image: i}, patch: {jobSpec: {parallelism: 2}}";
  constexpr std::string_view pod = "template: {spec: {containers: [{name: c, image: i}]}}";
  const std::string volcano = fmt::format(
      "job: {{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, spec: {{tasks: [{{name: a, replicas: 1, {0}}}, "
      "{{name: b, replicas: 1, {0}}}]}}}}",
      pod);
  const std::string job_set = fmt::format(
      "job: {{apiVersion: jobset.x-k8s.io/v1alpha2, kind: JobSet, spec: {{replicatedJobs: [{{name: a, replicas: 2, "
      "template: {{spec: {{{}}}}}}}]}}}}",
      pod);
  testing::check_rows("spec.", warnings,
                      {
                          {flow_of(two_pods), "flows[0] Invalid"},
                          {flow_of(volcano), "flows[0] Invalid"},
                          {flow_of(job_set, "artifactClaim: {storageClassName: fast}"), "flows[0] Invalid"},
                          {flow_of(two_pods, "artifactClaim: {accessModes: [ReadWriteMany]}"), ""},
                          {flow_of(two_pods, "artifactStore: big"), ""},
                          {flow_of("container: {image: i}"), ""},
                          {fmt::format("flows: [{{name: a, {}}}]", two_pods), ""},
                      });
}

}  // namespace
}  // namespace jobflow::validate
