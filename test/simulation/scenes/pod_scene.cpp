#include "simulation/scenes/pod_scene.hpp"

#include <algorithm>
#include <ranges>

#include "simulation/user/manifests.hpp"

namespace jobflow::simulation {

using json::at;

const json::Value& named(const json::Value& list, std::string_view name) {
  static const json::Value none;
  const auto items = json::items(list);
  const auto found =
      std::ranges::find(items, name, [](const json::Value& item) { return json::text(at(item, "name")); });
  return found == items.end() ? none : *found;
}

json::Editor add_container_step(json::Editor spec, std::string_view name, bool as_pod) {
  json::Editor step = spec.append_object("flows").set("name", name).set("runAs", as_pod ? "Pod" : "Job");
  step.append("outputs", output_name).object("container").set("image", name).append("command", "work");
  return step;
}

void retry_every_failure(json::Editor spec) {
  spec.object("retryPolicy").set("limit", 100).object("backoff").set("duration", "1s").set("factor", 1);
}

std::string Start::variable(std::string_view name) const {
  const json::Document body = json::parse(job->text);
  const json::Value& pod = job->kind == Kind::Pod ? body : at(body, "spec", "template");
  return std::string(json::text(at(named(at(named(at(pod, "spec", "containers"), "main"), "env"), name), "value")));
}

PodScene::PodScene(std::uint64_t seed, bool trace, Tally& tally) : Scene(seed, trace, tally) {
  cluster_.leave_jobs_alone();
  store_.listen([this](const Event& event) {
    const ObjectPtr& flow = event.object;
    if (flow->kind == Kind::Flow) flows_.try_emplace({flow->uid, flow->generation}, flow);
  });
}

// An edit of a child flow is a start too.
Witness::Arrival PodScene::requested(const kube::Request& request, const Target& target) {
  const bool replaces_spec = target.kind == Kind::Flow && request.body.find(R"("path":"/spec",)") != std::string::npos;
  if (!replaces_spec) return Scene::requested(request, target);
  return [this, name = target.name, time = stage_.now()](const kube::Response& reply, bool late) {
    if (reply.ok()) created(store_.find(Kind::Flow, name), time, late);
  };
}

Start PodScene::read_start(const ObjectPtr& job) const {
  const json::Document body = json::parse(job->text);
  const json::Value& annotations = at(body, "metadata", "annotations");
  const json::Document claim = json::parse(json::text(at(annotations, "flow.volcano.sh/attempt")));
  const std::string step(json::text(at(annotations, "flow.volcano.sh/step")));
  return {.job = job,
          .flow = flows_.at({job->owner_uid, json::integer(at(claim, "generation")).value_or(0)}),
          .step = step,
          .node = fmt::format("{}/{}{}", job->owner_uid, step, json::text(at(annotations, "flow.volcano.sh/item"))),
          .number = json::integer(at(claim, "attempt")).value_or(0),
          .is_retry = !at(claim, "run").IsNull()};
}

void PodScene::created(const ObjectPtr& object, Instant /*requested*/, bool late) {
  if (object->kind == Kind::Revision || !object->labels.contains("flow.volcano.sh/step")) return;
  Start& start = starts_.emplace_back(read_start(object));
  start.late = late;
  stage_.trace("oracle", "{} ({}) is attempt {} of {}, under generation {} @{}", object->name, object->uid,
               start.number, start.node, start.flow->generation, object->version);
  tally_.count_attempt(start.number, start.is_retry ? 0 : start.number);
  const Start* before = previous(start);
  if (before == nullptr) ++tally_.steps;
  if (before != nullptr && before->number >= start.number) {
    const bool is_new_object = before->job->uid != object->uid;
    require((is_new_object && (late || before->late)) || is_crossed(start), "attempt {} of {} runs twice", start.number,
            object->name);
    if (crossed_nodes_.insert(start.node).second) ++tally_.exempt_steps;
  }
  const bool overlaps = before != nullptr && object->kind != Kind::Flow && is_at_work(*before);
  require(!overlaps || is_crossed(start), "{} starts beside the attempt before it", object->name);
  judge(start);
}

const Start* PodScene::start_of(std::string_view job_uid) const {
  const auto found = std::ranges::find_if(starts_, [&](const Start& start) { return start.job->uid == job_uid; });
  return found == starts_.end() ? nullptr : &*found;
}

const Start* PodScene::previous(const Start& start) const {
  const Start* before = nullptr;
  for (const Start& other : starts_) {
    if (&other == &start) break;
    if (other.node == start.node) before = &other;
  }
  return before;
}

bool PodScene::is_at_work(const Start& start) const {
  if (start.job->kind == Kind::Flow) {
    return std::ranges::any_of(
        starts_, [&](const Start& inner) { return inner.flow->uid == start.job->uid && is_at_work(inner); });
  }
  if (const Run* run = kubelet_.run_of(start.job->uid)) return run->end == Run::End::None;
  const ObjectPtr job = store_.refresh(*start.job);
  return job && !job->deleting;
}

bool PodScene::has_finished(const Start& start) const {
  const Run* run = kubelet_.run_of(start.job->uid);
  return run != nullptr && run->end == Run::End::Finished;
}

bool PodScene::is_crossed(const Start& start) const {
  const Start* above = start_of(start.flow->uid);
  return crossed_nodes_.contains(start.node) || (above != nullptr && is_crossed(*above));
}

std::string PodScene::phase_of(const Object& flow) {
  const json::Document body = json::parse(flow.text);
  const bool is_current = json::integer(at(body, "status", "observedGeneration")) == flow.generation;
  return std::string(is_current ? json::text(at(body, "status", "state", "phase")) : "");
}

void PodScene::edit(const ObjectPtr& flow, const std::function<void(json::Editor)>& change_spec) {
  ++tally_.edits;
  const ObjectPtr edited = store_.update(flow, [&](json::Editor body) { change_spec(body.object("spec")); });
  if (stage_.tracing)
    stage_.trace("user", "edits {} @{}: {}", flow->name, edited->version,
                 json::dump(at(json::parse(edited->text), "spec")));
}

void PodScene::delete_flow(std::string_view name) {
  const bool foreground = dice_.percent(30);
  stage_.trace("user", "deletes {}{}", name, foreground ? " in the foreground" : "");
  if (const ObjectPtr flow = store_.find(Kind::Flow, name)) store_.remove(flow, foreground);
}

}  // namespace jobflow::simulation
