// The rules on a flow's own fields, and on its updates.
#include "model/record/size.hpp"
#include "unit/validate/validation_table.hpp"
#include "validate/topology_levels.hpp"
#include "validate/validate_update.hpp"

using namespace jobflow;
using namespace jobflow::testing;
using namespace std::chrono_literals;

namespace {

std::string letters(std::size_t count) {
  return repeated("x", count);
}

std::string messages(const model::Errors& errors) {
  return model::to_string(errors, 1000);
}

std::string packed(std::string_view domain) {
  return fmt::format("topologyConstraint: {{packDomain: {}}}", domain);
}

model::Flow flow_of(std::string_view spec, std::string_view metadata = {}) {
  return validate::read_flow(flow_with(spec, metadata), {});
}

std::string update(const model::Flow& old, const model::Flow& flow, const validate::Started& started = {}) {
  return brief(validate::validate_flow_update(old, flow, started));
}

}  // namespace

TEST_CASE("a flow is read with its defaults") {
  const model::Flow flow = flow_of(R"(
    retryPolicy: {limit: 2, backoff: {duration: 1m30s}}, parallelism: 3, ttlSecondsAfterFinished: 0,
    jobRetainPolicy: delete, updatePolicy: KeepStarted, failurePolicy: {rules: [{action: Ignore}]},
    flows: [{name: b, template: t, retryPolicy: {backoff: {factor: 1.5}}, dependsOn: {targets: [a, a], when: Failed}},
            {name: a, dependsOn: {probe: {httpGetList: [{path: up}], taskStatusList: [{phase: Completed}]}}},
            {name: c, dependsOn: {targets: [b], strategy: Any, probe: {}}}])");
  REQUIRE(messages(flow.errors).empty());
  CHECK(flow.spec.retain_policy == model::RetainPolicy::Delete);
  CHECK(flow.spec.update_policy == model::UpdatePolicy::KeepStarted);
  CHECK(flow.spec.parallelism == 3);
  CHECK(flow.spec.ttl == 0s);
  CHECK(flow.spec.failure.rules.at(0).name == "failurePolicyRule0");

  const model::Step& b = flow.spec.steps.at(0);
  CHECK(b.template_name == "t");
  CHECK((b.retry.limit == 2 && b.retry.duration == 90s && b.retry.factor == 1.5 && b.retry.max_duration == 5min));
  const model::Step& a = flow.spec.steps.at(1);
  CHECK(a.template_name == "a");
  CHECK((a.depends_on.probe->ports.at(0).port == 80 && a.depends_on.probe->ports.at(0).path == "/up"));
  CHECK(a.depends_on.probe->statuses.at(0).phase == model::PodPhase::Succeeded);
  CHECK(flow.spec.steps.at(2).depends_on.probe == nullptr);

  CHECK(flow.graph.targets == std::vector<std::vector<model::StepIndex>>{{1}, {}, {0}});
  CHECK(flow.graph.order == std::vector<model::StepIndex>{1, 0, 2});
  CHECK(flow.graph.handler == std::vector<bool>{true, false, true});
}

TEST_CASE("errors come all at once, in Kubernetes' words") {
  CHECK(messages(errors_of("flows: [{name: a}, {name: a}, {name: c, dependsOn: {targets: [prep]}}], parallelism: 0")) ==
        "spec.parallelism: Invalid value: 0: must be greater than or equal to 1; "
        R"(spec.flows[1].name: Duplicate value: "a"; spec.flows[2].dependsOn.targets[0]: Not found: "prep")");
  CHECK(model::to_string(errors_of(chain(30, "rerun: -1")), 110) ==
        "spec.flows[0].rerun: Invalid value: -1: must be greater than or equal to 0; and 29 more errors");
}

TEST_CASE("steps have unique names that fit a job's, known targets and no cycle") {
  check_specs("flows: [@]", "spec.flows",
              {{"", ""},
               {"{name: 0.a-b}, {name: " + letters(253) + "}", ""},
               {"{name: " + letters(254) + "}", "[0].name Invalid"},
               {"{name: A}, {name: a_b}, {name: -a}, {name: a..b}, {name: ''}",
                "[0].name Invalid, [1].name Invalid, [2].name Invalid, [3].name Invalid, [4].name Invalid"},
               {"{template: t}", "[0].name Required"},
               {"{name: a}, {name: b}, {name: a}", "[2].name Duplicate"},
               {"{name: b, dependsOn: {targets: [a]}}, {name: a}", ""},
               {"{name: a}, {name: b, dependsOn: {targets: [a, c]}}", "[1].dependsOn.targets[1] NotFound"},
               {"{name: A}, {name: b, dependsOn: {targets: [A]}}", "[0].name Invalid"},
               {"{name: a, dependsOn: {targets: [a]}}", "[0].dependsOn.targets[0] Invalid"},
               {"{name: a, dependsOn: {targets: [b]}}, {name: b, dependsOn: {targets: [a]}}, "
                "{name: c, dependsOn: {targets: [a, c]}}",
                "[0].dependsOn.targets[0] Invalid, [2].dependsOn.targets[1] Invalid"}});
}

TEST_CASE("a cycle is spelled out") {
  CHECK(messages(errors_of("flows: [{name: c, dependsOn: {targets: [a]}}, {name: b, dependsOn: {targets: [c]}}, "
                           "{name: a, dependsOn: {targets: [x, b]}}, {name: x}]")) ==
        R"(spec.flows[2].dependsOn.targets[1]: Invalid value: "b": forms a cycle: a -> b -> c -> a)");
}

TEST_CASE("a flow has at most 5,000 steps, in a chain of any direction") {
  json::Document flow = flow_with(chain(5000) + ", successPolicy: {targets: [s0]}");
  json::Value& steps = flow["spec"]["flows"];
  CHECK(messages(validate::read_flow(flow, {}).errors).empty());

  std::reverse(steps.Begin(), steps.End());
  CHECK(validate::read_flow(flow, {}).graph.order.front() == 4999);

  json::Editor(steps[4999], flow.GetAllocator()).object("dependsOn").append("targets", "s4999");
  CHECK_THAT(messages(validate::read_flow(flow, {}).errors),
             Catch::Contains("forms a cycle: s0 -> s4999 -> s4998") && Catch::EndsWith("(4980 more) -> s0"));

  json::Editor(flow).object("spec").append_object("flows").set("name", "last");
  CHECK(messages(validate::read_flow(flow, {}).errors) == "spec.flows: Too many: 5001: must have at most 5000 items");
}

TEST_CASE("a flow and its record fit in etcd") {
  json::Document flow = flow_with(chain(100));
  const auto errors_with_spare = [&](std::ptrdiff_t spare) {
    json::Editor notes = json::Editor(flow).object("metadata").object("annotations").set("note", "");
    const model::Flow bare = validate::read_flow(flow, {});
    notes.set("note", letters(model::max_object_bytes - bare.bytes - model::largest_record_bytes(bare.spec) - spare));
    return brief(validate::read_flow(flow, {}).errors);
  };
  CHECK(errors_with_spare(0).empty());
  CHECK(errors_with_spare(-1) == "spec TooLong");
  CHECK(errors_with_spare(-1'000'000) == "spec TooLong");
}

TEST_CASE("the stored size leaves out the status and the record, and counts Go's escapes") {
  CHECK(validate::stored_bytes(from_yaml("{a: [1, '<', {}], status: {b: 1}}")) ==
        std::string_view(R"({"a":[1,"\u003c",{}]})").size());
  CHECK(validate::stored_bytes(flow_with("", "annotations: {flow.volcano.sh/record: abc}")) ==
        validate::stored_bytes(flow_with("", "annotations: {}")));
}

TEST_CASE("validation stops after 5,000 errors") {
  CHECK(errors_of(chain(3000, "rerun: -1, template: A, retryPolicy: 1")).size() == model::max_errors);
}

TEST_CASE("each field of a step is checked") {
  check_specs(
      "flows: [{name: a, @}]", "spec.flows[0].",
      {{"template: t, rerun: 2147483647, patch: {jobSpec: {}}", ""},
       {"template: T", "template Invalid"},
       {"job: {apiVersion: batch/v1, kind: Job, spec: {}}", ""},
       {"job: {apiVersion: batch/v1, kind: Job, spec: {}}, template: t", "job Forbidden"},
       {"rerun: -1", "rerun Invalid"},
       {"rerun: 2147483648", "rerun Invalid"},
       {"dependsOn: {when: Running, strategy: Any}", ""},
       {"dependsOn: {when: Done, strategy: Some}", "dependsOn.when NotSupported, dependsOn.strategy NotSupported"},
       {"dependsOn: {when: Failed, probe: {}}", ""},
       {"dependsOn: {when: Finished, probe: {tcpSocketList: [{port: 1}]}}", "dependsOn.probe Forbidden"}});
}

TEST_CASE("probes name real ports and phases, and cannot break a request") {
  check_specs("flows: [{name: a, dependsOn: {probe: {@}}}]", "spec.flows[0].dependsOn.probe.",
              {{"taskStatusList: [{phase: Running}, {phase: ''}]", ""},
               {"taskStatusList: [{phase: Up}]", "taskStatusList[0].phase NotSupported"},
               {"tcpSocketList: [{port: 1}, {port: 65535}]", ""},
               {"tcpSocketList: [{port: 0}, {port: 65536}, {}]",
                "tcpSocketList[0].port Invalid, tcpSocketList[1].port Invalid, tcpSocketList[2].port Required"},
               {"httpGetList: [{port: 0, httpHeader: {name: '', value: ''}}, {httpHeader: {name: X-A, value: b}}]", ""},
               {R"(httpGetList: [{path: "/\r\n"}])", "httpGetList[0].path Invalid"},
               {R"(httpGetList: [{httpHeader: {name: "a b", value: "\n"}}])",
                "httpGetList[0].httpHeader.value Invalid, httpGetList[0].httpHeader.name Invalid"}});
}

TEST_CASE("the settings and policies of a flow are checked") {
  check_specs(
      "flows: [{name: a}], @", "spec.",
      {{"jobRetainPolicy: '', updatePolicy: Reject, suspend: true, parallelism: 1", ""},
       {"jobRetainPolicy: keep, updatePolicy: Never", "jobRetainPolicy NotSupported, updatePolicy NotSupported"},
       {"parallelism: 0, ttlSecondsAfterFinished: -1", "parallelism Invalid, ttlSecondsAfterFinished Invalid"},
       {"retryPolicy: {limit: 0, backoff: {duration: '0', factor: 1, maxDuration: 1h2.5m}}", ""},
       {"retryPolicy: {limit: -1, backoff: {factor: 0.9}}",
        "retryPolicy.limit Invalid, retryPolicy.backoff.factor Invalid"},
       {"retryPolicy: {backoff: {duration: '10', maxDuration: -1s}}",
        "retryPolicy.backoff.duration Invalid, retryPolicy.backoff.maxDuration Invalid"},
       {"successPolicy: {operator: Any, targets: [a]}, failurePolicy: {action: Cancel}", ""},
       {"successPolicy: {targets: [a, b]}", "successPolicy.targets[1] NotFound"},
       {"successPolicy: {operator: Most}", "successPolicy.operator NotSupported"},
       {"failurePolicy: {action: Retry}", "failurePolicy.action NotSupported"},
       {"managedBy: example.com/" + letters(51), ""},
       {"managedBy: example.com/" + letters(52), "managedBy TooLong"},
       {"managedBy: other", "managedBy Invalid"},
       {"managedBy: example.com/", "managedBy Invalid"},
       {"managedBy: Example.com/other", "managedBy Invalid"},
       {"managedBy: example.com/an other", "managedBy Invalid"}});
}

TEST_CASE("failure rules have good, unique names, and known targets and reasons") {
  check_specs("flows: [{name: a}], failurePolicy: {rules: [@]}", "spec.failurePolicy.rules",
              {{"{action: Fail, name: A}, {action: Fail, name: 'a,b:_'}, {action: Fail, name: ''}", ""},
               {"{action: Fail, name: " + letters(128) + "}", ""},
               {"{action: Fail, name: " + letters(129) + "}", "[0].name TooLong"},
               {"{action: Fail, name: 1a}, {action: Fail, name: 'a:'}, {action: Fail, name: a-b}",
                "[0].name Invalid, [1].name Invalid, [2].name Invalid"},
               {"{action: Fail, name: a}, {action: Fail, name: a}", "[1].name Duplicate"},
               {"{action: Fail, name: failurePolicyRule1}, {action: Fail}", "[1].name Duplicate"},
               {"{action: RetryUncounted, targets: [a], onReasons: [PodFailurePolicy, JobDeleted]}", ""},
               {"{action: Fail, targets: [b]}", "[0].targets[0] NotFound"},
               {"{action: Fail, onReasons: [JobFailed, Evicted]}", "[0].onReasons[1] NotSupported"},
               {"{}, {action: Stop}", "[0].action Required, [1].action NotSupported"}});
}

TEST_CASE("a value of the wrong type is one error") {
  check_specs("@", "spec.",
              {{"flows: {}, successPolicy: {targets: [a]}", "flows TypeInvalid"},
               {"flows: [a, null]", "flows[1] TypeInvalid, flows[0] TypeInvalid"},
               {"flows: [{name: 1}]", "flows[0].name TypeInvalid"},
               {"flows: [{name: a, dependsOn: {targets: [1]}}]", "flows[0].dependsOn.targets[0] TypeInvalid"},
               {"flows: [{name: a, job: []}]", "flows[0].job TypeInvalid"},
               {"suspend: 'true', parallelism: 1.5", "suspend TypeInvalid, parallelism TypeInvalid"},
               {"failurePolicy: {rules: [a]}", "failurePolicy.rules[0] TypeInvalid"}});
}

TEST_CASE("a job or patch may not nest without end") {
  const auto errors_at_depth = [](std::string_view field, std::size_t depth) {
    const std::string step =
        fmt::format(R"({{"name":"a","{}":{}1{}}})", field, repeated(R"({"a":)", depth), repeated("}", depth));
    return brief(validate::read_flow(json::parse(R"({"spec":{"flows":[)" + step + "]}}"), {}).errors);
  };
  CHECK(errors_at_depth("patch", 100).empty());
  CHECK(errors_at_depth("patch", 101) == "spec.flows[0].patch Forbidden");
  CHECK(errors_at_depth("job", 200'000) == "spec.flows[0].job Forbidden");
}

TEST_CASE("labels are well formed, and Kueue's queue is a subdomain") {
  check_rows("metadata.", [](const std::string& metadata) { return flow_of("", metadata).errors; },
             {{"labels: {kueue.x-k8s.io/queue-name: team-a.gpu, A_b: ''}, annotations: {Example.com/a: ' '}", ""},
              {"labels: {kueue.x-k8s.io/queue-name: Team_A}", "labels[kueue.x-k8s.io/queue-name] Invalid"},
              {"labels: {kueue.x-k8s.io/queue-name: ''}", "labels[kueue.x-k8s.io/queue-name] Invalid"},
              {"labels: {kueue.x-k8s.io/queue-name: a b}", "labels[kueue.x-k8s.io/queue-name] Invalid"},
              {"labels: {a/b/c: d}, annotations: {a: 1}", "labels[a/b/c] Invalid, annotations[a] TypeInvalid"}});
}

TEST_CASE("a domain is configured, and a step's is no broader than its flow's") {
  const auto step = [](std::string_view domain) { return ", flows: [{name: a, " + packed(domain) + "}]"; };
  const validate::ValidationOptions options{validate::parse_topology_levels("rack=example.com/rack,zone=zone")};
  check_rows("spec.", [&](const std::string& spec) { return errors_of(spec, options); },
             {{packed("zone") + step("zone"), ""},
              {packed("zone") + step("rack"), ""},
              {packed("rack") + step("zone"), "flows[0].topologyConstraint.packDomain Invalid"},
              {packed("zone") + step("host"), "flows[0].topologyConstraint.packDomain Invalid"},
              {packed("region"), "topologyConstraint.packDomain Invalid"},
              {packed("planet"), "topologyConstraint.packDomain NotSupported"},
              {"topologyConstraint: {}", "topologyConstraint.packDomain Required"}});
  CHECK_THAT(messages(errors_of(packed("host"), options)), Catch::EndsWith(R"(has only "zone", "rack")"));
  CHECK_THAT(messages(errors_of(packed("host"), {model::TopologyLevels{}})),
             Catch::EndsWith("without --topology-levels"));
  CHECK(errors_of(packed("host")).empty());
}

TEST_CASE("bad topology levels name their fault") {
  CHECK(validate::parse_topology_levels("").empty());
  CHECK_THROWS_WITH(validate::parse_topology_levels("zone"), Catch::Contains("domain=node-label"));
  CHECK_THROWS_WITH(validate::parse_topology_levels("row=a"), Catch::Contains(R"(unknown domain "row")"));
  CHECK_THROWS_WITH(validate::parse_topology_levels("zone=a b"), Catch::Contains(R"(node label "a b")"));
  CHECK_THROWS_WITH(validate::parse_topology_levels("zone=a,zone=b"), Catch::Contains("twice"));
}

TEST_CASE("an update is refused only for the errors that it brings") {
  const std::string lost = "{name: b, dependsOn: {targets: [gone]}}";
  const model::Flow old = flow_of("flows: [{name: a}, " + lost + "]");
  CHECK(update(old, flow_of("suspend: true, flows: [" + lost + ", {name: c}, {name: a}]")).empty());
  CHECK(update(old, flow_of("flows: [{name: a, dependsOn: {targets: [gone]}}, {name: b}]")) ==
        "spec.flows[0].dependsOn.targets[0] NotFound");
  CHECK(update(old, flow_of("flows: [{name: b, dependsOn: {targets: [gone, gone]}}]")) ==
        "spec.flows[0].dependsOn.targets[1] NotFound");

  const validate::ValidationOptions no_levels{model::TopologyLevels{}};
  const auto read = [&](const std::string& spec) { return validate::read_flow(flow_with(spec), no_levels); };
  CHECK(update(read(packed("zone")), read(packed("zone") + ", suspend: true")).empty());
  CHECK(update(read(""), read(packed("zone"))) == "spec.topologyConstraint.packDomain Invalid");
}

TEST_CASE("cycles can be broken one at a time") {
  const auto flow = [](std::string_view targets_of_a) {
    return flow_of(fmt::format("flows: [{{name: a, dependsOn: {{targets: [{}]}}}}, ", targets_of_a) +
                   "{name: b, dependsOn: {targets: [a]}}, {name: c, dependsOn: {targets: [a]}}]");
  };
  CHECK(update(flow("b, c"), flow("c")).empty());
  CHECK(update(flow("b"), flow("c")) == "spec.flows[0].dependsOn.targets[0] Invalid");
}

TEST_CASE("managedBy is immutable") {
  const model::Flow managed = flow_of("managedBy: a.com/a");
  CHECK(update(managed, flow_of("managedBy: a.com/a, suspend: true")).empty());
  CHECK(update(managed, flow_of("managedBy: a.com/b")) == "spec.managedBy Invalid");
  CHECK(update(managed, flow_of("")) == "spec.managedBy Invalid");
  CHECK(update(flow_of(""), managed) == "spec.managedBy Invalid");
}

TEST_CASE("Kueue's queue and priority class change only while the flow is suspended") {
  const auto queued = [](std::string_view queue, std::string_view spec = {}) {
    return flow_of(spec, fmt::format("labels: {{kueue.x-k8s.io/queue-name: {}}}", queue));
  };
  const std::string_view moved = "metadata.labels[kueue.x-k8s.io/queue-name] Invalid";
  CHECK(update(queued("a", "suspend: true"), queued("b", "suspend: true")).empty());
  CHECK(update(queued("a"), queued("b", "suspend: true")).empty());
  CHECK(update(queued("a"), queued("b")) == moved);
  CHECK(update(queued("a", "suspend: true"), queued("b")) == moved);
  CHECK(update(queued("a"), flow_of("")) == moved);

  const auto ranked = [](std::string_view rank, std::string_view spec = {}) {
    return flow_of(spec, fmt::format("labels: {{kueue.x-k8s.io/priority-class: {}}}", rank));
  };
  const std::string_view reranked = "metadata.labels[kueue.x-k8s.io/priority-class] Invalid";
  CHECK(update(ranked("low"), ranked("high", "suspend: true")).empty());
  CHECK(update(ranked("low"), ranked("high")) == reranked);
  CHECK(update(flow_of(""), ranked("high")) == reranked);

  SECTION("a change that got past admission can be undone") {
    const validate::Started started{.accepted = model::AcceptedSettings{.kueue = {.queue_name = "a"}}};
    CHECK(update(queued("b"), queued("a"), started).empty());
    CHECK(update(queued("b"), queued("c"), started) == moved);
    CHECK(update(ranked("high"), flow_of(""), started).empty());
  }
}

TEST_CASE("a domain is immutable once its flow or step has started") {
  const auto flow = [](std::string_view own, std::string_view of_a, std::string_view of_b) {
    return flow_of(
        fmt::format("{}, flows: [{{name: a, {}}}, {{name: b, {}}}]", packed(own), packed(of_a), packed(of_b)));
  };
  const model::Flow old = flow("zone", "rack", "rack");
  CHECK(update(old, flow("block", "host", "host"), validate::find_started(old, std::nullopt, {})).empty());

  model::Record record;
  record.change_flow() = {.generation = 1, .accepted = {.pack_domain = "zone"}};
  const model::NodeId a = record.add("a").id;
  record.start_attempt(a, {}, {}, "flow-a");
  record.set_pack_domain(a, "rack");
  const validate::Started recorded = validate::find_started(old, record, {});
  for (const validate::Started& started :
       {recorded, validate::find_started(old, std::nullopt, {.live_jobs = {"flow-a"}})}) {
    CHECK(update(old, flow("zone", "rack", "host"), started).empty());
    CHECK(update(old, flow("zone", "host", "rack"), started) == "spec.flows[0].topologyConstraint.packDomain Invalid");
    CHECK(update(old, flow("block", "rack", "rack"), started) == "spec.topologyConstraint.packDomain Invalid");
  }
  CHECK(update(flow("block", "host", "rack"), old, recorded).empty());

  const model::Flow twins = flow_of("flows: [{name: a}, {name: a, " + packed("host") + "}]");
  CHECK(update(twins, twins, recorded).empty());
}
