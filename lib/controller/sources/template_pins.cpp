#include "controller/sources/template_pins.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "controller/act/full_namespaces.hpp"
#include "jobs/metadata.hpp"
#include "plan/stale/templates.hpp"
#include "store/template_pin.hpp"

namespace jobflow::controller {
namespace {

using json::at;

constexpr kube::Resource revision_resource{"apps/v1", "controllerrevisions"};

// A stored format. The counters are the highest that were seen, so lowering one changes nothing.
std::string settings_of(const model::Step& step, const model::NodeRecord& head) {
  return fmt::format("{}/{}/{}/{}", step.definition.shown(), step.definition[model::Definition::Part::Placement],
                     head.rerun, head.retry_failed);
}

}  // namespace

bool TemplatePins::ensure(const model::NodeRecord& item, const model::Step& step, const Template& today) {
  Pin& pin = pins_[item.group];
  if (pin.busy) return false;
  if (pin.state == Pin::State::Stored && !must_move(pin, item, step, today)) return true;
  if (context_.wait_until(pin.failing.until())) return false;
  if (Slot slot = context_.take(context_.shared.lanes.creates)) {
    pin.busy = true;
    kube::Request request = next_request(pin, step, today);
    const kube::Method method = request.method;
    context_.send(std::move(request), std::move(slot),
                  [this, &pin, method](const kube::Response& reply, const Slot&) { on_reply(pin, method, reply); });
  }
  return false;
}

bool TemplatePins::must_move(const Pin& pin, const model::NodeRecord& item, const model::Step& step,
                             const Template& today) const {
  if (pin.template_name != step.template_name) return true;
  const bool is_behind = pin.version.spec != today.spec;
  if (context_.flow.spec.template_policy == model::TemplatePolicy::Follow && is_behind) return true;
  // The retry of a failed attempt is no new request of the user's.
  if (item.has_run()) return false;
  if (pin.step_settings != settings_of(step, records_.record()[item.group])) return true;
  const bool was_rerun_for_it =
      item.rerun_at != model::Time() && today.changed_at <= item.rerun_at + plan::template_apply_window;
  return is_behind && (was_rerun_for_it || !has_started(item.group));
}

bool TemplatePins::has_started(model::NodeId step) const {
  return records_.record()[step].has_run() || std::ranges::any_of(launches_.all(), [&](const auto& entry) {
           const model::NodeRecord* node = records_.find(entry.first);
           return entry.second.state == plan::Launch::State::Creating && node != nullptr && node->group == step;
         });
}

std::string TemplatePins::name_for(const model::Step& step) const {
  return store::template_pin_name(context_.flow.meta.uid, step.name);
}

// The data of a ControllerRevision cannot be changed, so a pin moves by a delete and a create.
kube::Request TemplatePins::next_request(const Pin& pin, const model::Step& step, const Template& today) const {
  const model::Metadata& flow = context_.flow.meta;
  const std::string target = revision_resource.object(flow.ns, name_for(step));
  if (pin.state == Pin::State::Unknown) return {.target = target};
  if (pin.state == Pin::State::Stored)
    return {.method = kube::Method::Delete, .target = target, .body = delete_options("Background", pin.uid, {})};

  json::Document revision;
  json::Editor root(revision);
  root.set("apiVersion", revision_resource.api_version).set("kind", "ControllerRevision").set("revision", 1);
  root.object("data")
      .set("template", step.template_name)
      .set("spec", today.spec)
      .set("digest", static_cast<std::int64_t>(today.digest))
      .set("stepSettings", settings_of(step, records_.record()[model::node_id(step.name)]));
  json::Editor metadata = root.object("metadata").set("name", name_for(step));
  metadata.object("labels").set(model::key::step, model::label_value(step.name));
  jobs::write_owner(metadata, flow);
  return {.method = kube::Method::Post, .target = revision_resource.collection(flow.ns), .body = json::dump(revision)};
}

void TemplatePins::on_reply(Pin& pin, kube::Method method, const kube::Response& reply) {
  context_.wake();
  const json::Document revision = object_in(reply);
  const bool is_gone = method == kube::Method::Delete ? reply.ok() || reply.not_found()
                                                      : method == kube::Method::Get && reply.not_found();
  if (is_gone) {
    pin = {.state = Pin::State::Absent, .obstacle = pin.obstacle, .failing = pin.failing};
  } else if (const json::Value& data = at(revision, "data"); kube::version_of(revision) != 0) {
    pin = {.state = Pin::State::Stored,
           .uid = std::string(metadata_text(revision, "uid")),
           .template_name = std::string(json::text(at(data, "template"))),
           .step_settings = std::string(json::text(at(data, "stepSettings"))),
           .version = {.spec = std::string(json::text(at(data, "spec"))),
                       .digest = static_cast<model::TemplateDigest>(json::integer(at(data, "digest")).value_or(0))}};
  } else {
    // A write may have happened all the same, so the next try begins with a read.
    pin = {.failing = pin.failing};
    pin.failing.failed(context_.now());
    if (reply.code < 400 || reply.code >= 500 || reply.code == 409 || reply.code == 429) return;
    pin.obstacle = {std::string(create_refused),
                    "The server refused the ControllerRevision that pins the step's template: " +
                        shorten(reply.message(), max_refusal_bytes)};
  }
}

std::set<model::NodeId> TemplatePins::note_in_record() {
  std::set<model::NodeId> steps;
  for (const auto& [step, pin] : pins_) {
    const model::NodeRecord* head = records_.find(step);
    if (pin.state != Pin::State::Stored || head == nullptr || !head->has_fanned_out() ||
        head->run.made_from.digest == pin.version.digest)
      continue;
    records_.record().set_template_use(step, {pin.version.digest});
    steps.insert(step);
  }
  return steps;
}

}  // namespace jobflow::controller
