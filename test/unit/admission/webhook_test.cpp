#include "admission/webhook.hpp"

#include <catch2/catch.hpp>

#include "admission/warnings.hpp"
#include "plan/observe/adopt.hpp"
#include "plan/planner.hpp"
#include "store/load_flow.hpp"
#include "store/volcano/layout.hpp"
#include "support/flow_text.hpp"
#include "validate/topology_levels.hpp"

using namespace jobflow;
using namespace jobflow::testing;
using Catch::Contains;
using Lines = std::vector<std::string>;

namespace {

constexpr std::string_view flows_path = "/validate/jobflows";

admission::Reply post(std::string_view path, std::string_view body) {
  const auto exists = [](std::string_view ns, std::string_view name) { return ns == "team" && name != "absent"; };
  return admission::Webhook({validate::parse_topology_levels("zone=zone")}, {exists}).handle(path, body);
}

std::string review(std::string_view operation, std::string_view kind, std::string_view object,
                   std::string_view old_object = "null") {
  return fmt::format(R"({{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":{{"uid":"u1",)"
                     R"("kind":{{"group":"flow.volcano.sh","version":"v1alpha1","kind":"{}"}},"namespace":"team",)"
                     R"("operation":"{}","object":{},"oldObject":{}}}}})",
                     kind, operation, object, old_object);
}

struct Answer {
  bool allowed = false;
  Lines causes;  // "field: message"
  Lines warnings;
};

Answer answer_to(std::string_view path, std::string_view body) {
  const admission::Reply reply = post(path, body);
  REQUIRE(reply.code == 200);
  const json::Document document = json::parse(reply.body);
  const json::Value& response = json::at(document, "response");
  Answer answer{.allowed = json::is_true(json::at(response, "allowed"))};
  for (const json::Value& cause : json::items(json::at(response, "status", "details", "causes"))) {
    answer.causes.push_back(
        fmt::format("{}: {}", json::text(json::at(cause, "field")), json::text(json::at(cause, "message"))));
  }
  for (const json::Value& line : json::items(json::at(response, "warnings"))) {
    answer.warnings.emplace_back(json::text(line));
  }
  return answer;
}

Answer ask(const json::Value& object, const json::Value& old = {}) {
  const std::string_view kind = json::text(json::at(object, "kind"));
  return answer_to(kind == "JobFlow" ? flows_path : "/validate/jobtemplates",
                   review(old.IsNull() ? "CREATE" : "UPDATE", kind, json::dump(object), json::dump(old)));
}

// The warnings, for a request that must be allowed.
Lines allowed(const Answer& answer) {
  CAPTURE(answer.causes);
  CHECK(answer.allowed);
  return answer.warnings;
}

Lines refused(const Answer& answer) {
  CHECK_FALSE(answer.allowed);
  return answer.causes;
}

// The flow as the operator stores it once it has recorded these jobs.
json::Document running(std::string_view spec, const model::VolcanoStatus& jobs) {
  json::Document object = flow_with(spec, "generation: 1");
  const model::Flow flow = store::load_flow(object, {});
  model::Record record = plan::adopt(flow, jobs, {});
  const model::JobTable no_jobs;
  const plan::Launches no_launches;
  const std::set<plan::ProbeKey> no_probes;
  const plan::Inputs inputs{flow, no_jobs, no_launches, no_probes};
  plan::Planner planner;
  const model::Status status = planner.describe(inputs, record, planner.pass(inputs, record));
  const store::Patch patch =
      store::Layout(store::Layout::Crd::Standard).encode(store::Place::Status, {flow, record, status});
  json::Editor(object).copy("status", json::parse(patch.body)[0]["value"]);
  return object;
}

json::Document edited(const json::Value& old, std::string_view spec, std::string_view metadata = {}) {
  json::Document object = flow_with(spec, metadata);
  json::Editor(object).copy("status", json::at(old, "status"));
  json::Editor(object).object("metadata").set("generation", old["metadata"]["generation"].GetInt64() + 1);
  return object;
}

// a, then b, then c, with more fields for a and for the flow.
std::string pipeline(std::string_view of_a = {}, std::string_view settings = {}) {
  return fmt::format(
      "flows: [{{name: a, {}}}, {{name: b, dependsOn: {{targets: [a]}}}}, {{name: c, dependsOn: {{targets: [b]}}}}], "
      "{}",
      of_a, settings);
}

json::Document pipeline_in_b(std::string_view settings = {}) {
  return running(pipeline("", settings),
                 {.phase = model::Phase::Running, .completed_jobs = {"flow-a"}, .live_jobs = {"flow-b"}});
}

constexpr std::string_view patched = "patch: {jobSpec: {minAvailable: 1}}";

}  // namespace

TEST_CASE("a valid flow is allowed, in the form that the API server demands") {
  CHECK(post(flows_path, review("CREATE", "JobFlow", json::dump(flow_with(pipeline())))).body ==
        R"({"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":"u1","allowed":true}})");
}

TEST_CASE("a refusal is one Invalid status that lists every error") {
  const json::Document flow = flow_with("flows: [{name: a}, {name: a, dependsOn: {targets: [prep]}}]");
  const json::Document reply = json::parse(post(flows_path, review("CREATE", "JobFlow", json::dump(flow))).body);
  CHECK(json::at(reply, "response", "status") == from_yaml(R"(
    status: Failure
    code: 422
    reason: Invalid
    message: 'JobFlow.flow.volcano.sh "flow" is invalid: spec.flows[1].name: Duplicate value: "a";
              spec.flows[1].dependsOn.targets[0]: Not found: "prep"'
    details:
      group: flow.volcano.sh
      kind: JobFlow
      name: flow
      causes:
        - {reason: FieldValueDuplicate, field: 'spec.flows[1].name', message: 'Duplicate value: "a"'}
        - {reason: FieldValueNotFound, field: 'spec.flows[1].dependsOn.targets[0]', message: 'Not found: "prep"'})"));
}

TEST_CASE("a schedule that was stored before a rule existed still makes its flows") {
  const std::string owner =
      "ownerReferences: [{apiVersion: flow.volcano.sh/v1alpha1, kind: CronJobFlow, name: c, uid: u, controller: true}]";
  const auto create = [](const json::Value& flow) {
    return answer_to(flows_path, review("CREATE", "JobFlow", json::dump(flow)));
  };
  CHECK(create(flow_with("flows: [{name: a}, {name: a}]", owner)).allowed);
  CHECK_FALSE(create(flow_with("flows: [{name: a}, {name: a}]")).allowed);
}

TEST_CASE("other operations are allowed, and another kind is an error") {
  const std::string invalid = json::dump(flow_with("parallelism: 0"));
  CHECK(answer_to(flows_path, review("DELETE", "JobFlow", "null", invalid)).allowed);
  CHECK(answer_to(flows_path, review("CONNECT", "JobFlow", invalid)).allowed);
  CHECK(answer_to(flows_path, review("UPDATE", "JobFlow", invalid, R"({},"subResource":"status")")).allowed);
  CHECK_THAT(post(flows_path, review("CREATE", "JobTemplate", "{}")).body,
             Contains(R"("allowed":false)") && Contains(R"("code":400)") && Contains("validates a JobFlow"));
}

TEST_CASE("what is no review gets a bare status that says why") {
  const std::string good = review("CREATE", "JobFlow", "{}");
  const auto replaced = [&](std::string_view part, std::string_view by) {
    return std::string(good).replace(good.find(part), part.size(), by);
  };
  for (const auto& [body, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"", "invalid JSON"},
           {good.substr(0, 100), "invalid JSON"},
           {"[]", "no AdmissionReview"},
           {replaced("k8s.io/v1", "k8s.io/v1beta1"), "no AdmissionReview"},
           {replaced("u1", ""), "request.uid"},
           {replaced("CREATE", ""), "request.operation"},
           {replaced("{}", "7"), "request.object"},
           {replaced("CREATE", "UPDATE"), "request.oldObject"},
           {std::string(8 << 20, '['), "nests more than"}}) {
    const admission::Reply reply = post(flows_path, body);
    CHECK(reply.code == 400);
    CHECK_THAT(reply.body, Contains(cause));
  }
  CHECK(post("/validate", good).code == 404);
}

TEST_CASE("nesting that the API server lets through gets a verdict, and brackets in texts are no nesting") {
  const auto with_patch = [](const std::string& job_spec) {
    const std::string flow = R"({"spec":{"flows":[{"name":"a","patch":{"jobSpec":)" + job_spec + "}}]}}";
    return answer_to(flows_path, review("CREATE", "JobFlow", flow));
  };
  CHECK(refused(with_patch(repeated(R"({"a":)", 10'000) + "1" + repeated("}", 10'000))) ==
        Lines{"spec.flows[0].patch: Forbidden: may not nest more than 100 levels deep"});
  CHECK(with_patch(R"({"queue":"\")" + repeated("[", 30'000) + R"("})").allowed);
}

TEST_CASE("a flow that etcd could not hold is refused for that alone") {
  const std::string flow = R"({"spec":{"flows":[)" + repeated("0,", 1'000'000) + "0]}}";
  const Lines causes = refused(answer_to(flows_path, review("CREATE", "JobFlow", flow)));
  REQUIRE(causes.size() == 1);
  CHECK_THAT(causes[0], Catch::StartsWith("spec: Too long: the flow takes 2000"));
}

TEST_CASE("missing templates, unknown fields and ignored names are warnings") {
  CHECK(allowed(ask(flow_with(R"(flows: [
          {name: absent}, {name: b, template: absent, patch: {jobSpec: {someFutureSetting: 1}}},
          {name: c, job: {apiVersion: batch/v1, kind: Job, metadata: {name: x, namespace: other}, spec: {}}}])"))) ==
        Lines{"spec.flows[1].patch.jobSpec.someFutureSetting: unknown field; unless the cluster knows it, the step "
              "will be Blocked",
              R"(JobTemplate "absent" was not found; step absent cannot start without it)",
              "spec.flows[2].job.metadata.name is ignored: a job is named after its flow and step",
              "spec.flows[2].job.metadata.namespace is ignored: a job runs in its flow's namespace"});
}

TEST_CASE("another controller's flow is not held to this operator's levels and templates") {
  const std::string spec = "flows: [{name: absent}], topologyConstraint: {packDomain: rack}";
  CHECK(refused(ask(flow_with(spec))).size() == 1);
  CHECK(allowed(ask(flow_with(spec + ", managedBy: example.com/other"))).empty());
}

TEST_CASE("an edit is previewed, the costliest effect first") {
  const json::Document old = pipeline_in_b();
  const auto preview = [&](const std::string& spec) { return allowed(ask(edited(old, spec), old)); };
  CHECK(preview(pipeline(patched)) == Lines{"step b will be cancelled and run again because a reruns",
                                            "step a will run again because its patch changed"});
  CHECK(preview("flows: [{name: x}, {name: a}]") ==
        Lines{"step b will be cancelled and removed", "step c will be removed", "step x will be added"});
  CHECK_THAT(preview(pipeline(patched, "updatePolicy: KeepStarted")).at(0),
             Catch::StartsWith("step a will be kept but marked outdated"));
  CHECK(preview(pipeline("", "parallelism: 1")).empty());
}

TEST_CASE("the preview of a large flow is a summary") {
  const std::string spec = chain(5000) + ", updatePolicy: Rerun";
  const json::Document old = running(spec, {.phase = model::Phase::Succeed});
  json::Document flow = edited(old, spec);
  json::Editor(flow["spec"]["flows"][0], flow.GetAllocator()).set("rerun", 1);
  const Lines warnings = allowed(ask(flow, old));
  REQUIRE(warnings.size() == 6);
  CHECK(warnings.back() == "and 4995 more steps will run again");
}

TEST_CASE("a flow without our CRD's defaults must leave its record room in an annotation") {
  CHECK_THAT(refused(ask(flow_with(chain(2000)))).at(0), Catch::Contains("must fit in an annotation"));
  allowed(ask(flow_with(chain(2000) + ", updatePolicy: Rerun")));
}

TEST_CASE("updatePolicy Reject refuses what would cancel or rerun, and names the steps") {
  const std::string reject = "updatePolicy: Reject";
  const json::Document old = pipeline_in_b(reject);
  const Lines causes = refused(ask(edited(old, pipeline(patched, reject)), old));
  REQUIRE(causes.size() == 2);
  CHECK(causes[0] ==
        "spec.flows[0]: Forbidden: updatePolicy is Reject, and this would rerun step a because its patch changed");
  CHECK_THAT(causes[1], Catch::StartsWith("spec.flows[1]: Forbidden") && Contains("would cancel and rerun step b"));
  CHECK(refused(ask(edited(old, "flows: [{name: a}], " + reject), old)) ==
        Lines{"spec.flows: Forbidden: updatePolicy is Reject, and removing step b would cancel its job"});
  CHECK(allowed(ask(edited(old, pipeline("rerun: 1", reject)), old)).size() == 2);
  CHECK(allowed(ask(edited(old, pipeline(patched)), old)).size() == 2);

  SECTION("after such an edit got past admission, the flow can be suspended or put right") {
    const json::Document stuck = edited(old, pipeline(patched, reject));
    CHECK_THAT(allowed(ask(edited(stuck, pipeline(patched, reject + ", suspend: true")), stuck)).at(0),
               Catch::StartsWith("the flow is still invalid: spec.flows[0]"));
    CHECK(allowed(ask(edited(stuck, pipeline("", reject)), stuck)).empty());
  }
}

TEST_CASE("a stored flow that breaks a rule can be labelled and suspended, but not broken further") {
  const std::string spec = "flows: [{name: a, dependsOn: {targets: [gone]}}]";
  const json::Document old = flow_with(spec, "generation: 1");
  CHECK(allowed(ask(flow_with(spec, "labels: {a: b}"), old)).empty());
  CHECK(allowed(ask(edited(old, spec + ", suspend: true"), old)) ==
        Lines{R"(the flow is still invalid: spec.flows[0].dependsOn.targets[0]: Not found: "gone")"});
  CHECK(refused(ask(edited(old, spec + ", successPolicy: {targets: [b]}"), old)) ==
        Lines{R"(spec.successPolicy.targets[0]: Not found: "b")"});
}

TEST_CASE("the rules on labels and domains go by the stored record") {
  const json::Document old = pipeline_in_b();
  json::Document ranked;
  ranked.CopyFrom(old, ranked.GetAllocator());
  json::Editor(ranked).object("metadata").object("labels").set("kueue.x-k8s.io/priority-class", "high");
  CHECK(
      refused(ask(ranked, old)) ==
      Lines{
          R"(metadata.labels[kueue.x-k8s.io/priority-class]: Invalid value: "high": may change only while the flow is suspended)"});
  CHECK(allowed(ask(old, ranked)).empty());
  CHECK_THAT(refused(ask(edited(old, pipeline("topologyConstraint: {packDomain: zone}")), old)).at(0),
             Catch::EndsWith("immutable once the step has started"));
}

TEST_CASE("a record that cannot be read costs only the preview") {
  const json::Document old = flow_with(pipeline(), "generation: 1, annotations: {flow.volcano.sh/record: '{'}");
  CHECK_THAT(allowed(ask(edited(old, pipeline(patched)), old)).at(0), Catch::StartsWith("no preview of this edit"));
}

TEST_CASE("a template is refused for its errors, and warned of for what a patch could mend") {
  const auto with = [](std::string_view spec) { return object_with("JobTemplate", spec); };
  const std::string twins = "tasks: [{name: a}, {name: a}]";
  CHECK(allowed(ask(with("tasks: [{name: a}]"))).empty());
  CHECK(refused(ask(with(twins))) == Lines{R"(spec.tasks[1].name: Duplicate value: "a")"});
  CHECK(allowed(ask(with("queue: q"))) == Lines{"runs only with a patch: spec.tasks: Required value"});
  CHECK(allowed(ask(with(twins + ", queue: q"), with(twins))) ==
        Lines{R"(the template is still invalid: spec.tasks[1].name: Duplicate value: "a")"});
}

TEST_CASE("warnings stay within what the API server passes on") {
  admission::Warnings warnings;
  warnings.add("two\nlines");
  for (int count = 0; count < 20; ++count) warnings.add(repeated("x", 1000));
  const Lines lines = warnings.lines();
  CHECK(lines.at(0) == "two\\nlines");
  CHECK(lines.at(1).size() == 256);
  CHECK(lines.size() == 17);
  CHECK(lines.back() == "warnings that did not fit: 5");
}
