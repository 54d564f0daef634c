#include <fmt/format.h>

#include <algorithm>

#include "base/digest.hpp"
#include "jobs/keys.hpp"
#include "jobs/metadata.hpp"
#include "jobs/short_form.hpp"
#include "jobs/sub_flow/child_flow.hpp"
#include "jobs/wiring/step_files.hpp"
#include "json/hash.hpp"
#include "json/writer.hpp"
#include "model/names.hpp"
#include "values/flow_params.hpp"
#include "values/shell_script.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

void write_caller(json::Editor caller, const Order& order) {
  const model::Caller& above = order.flow.spec.short_form->caller;
  const std::string& own_template = order.step.template_name;
  if (above.path.size() >= model::max_flow_depth)
    throw CannotConvert(fmt::format("flows nest at most {} deep", model::max_flow_depth));
  if (!own_template.empty() && std::ranges::count(above.path, own_template) > 0)
    throw CannotConvert(fmt::format("it reaches itself: {} -> {}", fmt::join(above.path, " -> "), own_template));

  caller.set("root", order.flow.is_child() ? above.root : order.flow.meta.name).set("rootUID", order.flow.root_uid());
  for (const std::string& level : above.path) caller.append("path", level);
  caller.append("path", own_template.empty() ? order.step.name : own_template);
  for (const auto& [name, input] : resolve_inputs(order.step.short_form->inputs, order.values))
    caller.object("inputs").set(name, input.folder.text());
  if (!order.around.own_claim.empty()) caller.set("claimName", order.around.own_claim);
  if (const std::string made = above.made_by_targets + std::string(order.around.made_by_targets); !made.empty())
    caller.set("madeByTargets", hex_digest(made));
  if (above.must_run || order.around.must_run) caller.set_flag("mustRun", true);
}

// The parent decides about these.
void take_over_controls(json::Editor spec, const Order& order) {
  for (const std::string_view field :
       {"ttlSecondsAfterFinished", "managedBy", "stop", "artifactStore", "artifactClaim", "caller"})
    spec.erase(field);
  spec.set("updatePolicy", "Rerun").set_flag("suspend", false);
  if (!order.around.store_name.empty()) spec.set("artifactStore", order.around.store_name);
  if (const std::string& claim = order.flow.spec.short_form->artifact_claim; !claim.empty())
    spec.copy("artifactClaim", json::parse(claim));
  if (order.around.retry == 0) return;
  // Raising the step's `retry` raises that of each step inside, past any value that a person has given it since.
  // The strides multiply from level to level, and the deepest must still fit 32 bits.
  const std::int64_t stride = order.flow.is_child() ? 10 : 1000;
  for (json::Value& step : json::items(spec.list("flows")))
    json::Editor(step, spec.allocator())
        .set("retry", json::integer(at(step, "retry")).value_or(0) + stride * order.around.retry);
}

// A `/` in a key is `~1` in a JSON pointer.
std::string pointer_to(std::string_view map, std::string_view key) {
  std::string pointer = fmt::format("/metadata/{}/", map);
  for (const char letter : key) pointer += letter == '/' ? "~1" : letter == '~' ? "~0" : std::string(1, letter);
  return pointer;
}

void write_operation(json::Writer& out, std::string_view verb, std::string_view path, std::string_view value) {
  out.object_item([&] {
    out.text("op", verb);
    out.text("path", path);
    out.json("value", value);
  });
}

void write_preconditions(json::Writer& out, const model::Job& child) {
  write_operation(out, "test", "/metadata/uid", fmt::format("\"{}\"", child.uid));
  write_operation(out, "test", pointer_to("annotations", key::child_attempt), fmt::format("\"{}\"", child.attempt));
}

}  // namespace

void apply_params(json::Editor spec, const json::Value& given) {
  const auto required = json::items(at(spec.value(), "requiredParams"));
  for (const json::Value& name : required) {
    if (at(given, json::text(name)).IsNull())
      throw CannotConvert(fmt::format("the parameter {} is required", model::shown(json::text(name))));
  }
  for (const auto& [name, value] : json::members(given)) {
    const bool is_declared = !at(spec.value(), "params", json::text(name)).IsNull() ||
                             std::ranges::count(required, json::text(name), json::text) > 0;
    if (!is_declared) throw CannotConvert(fmt::format("it has no parameter {}", model::shown(json::text(name))));
    if (!value.IsNull()) spec.object("params").copy(json::text(name), value);
  }
  spec.erase("requiredParams");
}

std::string digest_of_work(const json::Value& spec) {
  constexpr std::size_t length = 16;
  json::Document work;
  json::Editor fields(work);
  // The API server adds no default to any of these.
  for (const std::string_view field : {"flows", "params", "env", "pod", "workspace", "outputs", "artifacts", "caller"})
    fields.copy(field, at(spec, field));
  fields.copy("targets", at(spec, "successPolicy", "targets")).copy("rules", at(spec, "failurePolicy", "rules"));
  fields.set_flag("any", json::text(at(spec, "successPolicy", "operator")) == "Any");
  // To run a step again by hand changes nothing of what it does.
  for (json::Value& step : json::items(fields.list("flows")))
    json::Editor(step, fields.allocator()).erase("rerun").erase("retry");
  return digest(json::canonical(work), length);
}

Rendered render_child_flow(const Order& order) {
  json::Document object;
  json::Editor child(object);
  const json::Document written =
      json::parse(order.step.job.empty() ? order.template_spec : std::string_view(order.step.job));
  if (!written.IsObject() || json::too_deep(written)) throw CannotConvert("it has no spec that can be read");
  child.set("apiVersion", model::flow_group_version).set("kind", "JobFlow").copy("spec", written);
  apply_params(child.object("spec"), values::fill_flow_params(order.flow, order.step, order.values, order.item));
  take_over_controls(child.object("spec"), order);
  write_caller(child.object("spec").object("caller"), order);

  json::Document own;
  apply_metadata(json::Editor(own), order.flow, order.step);
  json::Editor(own)
      .object("annotations")
      .set(key::child_attempt, std::to_string(order.attempt.attempt))
      .set(key::child_work, digest_of_work(at(object, "spec")));
  const std::string name = order.around.edited_child.empty() ? choose_name(order, {.no_dots = true})
                                                             : std::string(order.around.edited_child);
  write_metadata(child.object("metadata"), order, name, own, {.attempt = order.attempt, .locks = locks_of(order)});
  return {json::dump(object), read_job(model::JobKind::Flow, object, order.flow.meta.name)};
}

std::optional<Rendered> render_with_chosen_words_unsafe(Order order) {
  bool has_chosen_words = false;
  order.values = [&, given = order.values](const model::Reference& reference) -> std::optional<std::string_view> {
    const std::optional<std::string_view> value = given(reference);
    if (!value || values::is_safe_in_script(reference, *value) ||
        !values::is_safe_in_script({model::Reference::Kind::Param}, *value))
      return value;
    has_chosen_words = true;
    return ";";
  };
  values::fill_flow_params(order.flow, order.step, order.values, order.item);
  if (!has_chosen_words) return std::nullopt;
  auto result = render(order);
  auto* child = std::get_if<Rendered>(&result);
  return child != nullptr ? std::optional(std::move(*child)) : std::nullopt;
}

// Other annotations stay, since the child's approvals are among them.
std::string child_edit_patch(const model::Job& child, std::string_view rendered_body) {
  const json::Document next = json::parse(rendered_body);
  json::Writer out(json::Writer::Root::List);
  write_preconditions(out, child);
  write_operation(out, "add", "/spec", json::dump(at(next, "spec")));
  if (child.locks) write_operation(out, "add", pointer_to("annotations", model::key::locks), R"("")");
  for (const std::string_view map : {"labels", "annotations"}) {
    for (const auto& [key, value] : json::members(at(next, "metadata", map))) {
      // Those of Kueue may change only while a flow is suspended.
      if (!json::text(key).starts_with("kueue."))
        write_operation(out, "add", pointer_to(map, json::text(key)), json::dump(value));
    }
  }
  return out.finish();
}

std::string child_hold_patch(const model::Job& child, std::string_view field, bool value) {
  json::Writer out(json::Writer::Root::List);
  write_preconditions(out, child);
  write_operation(out, "add", fmt::format("/spec/{}", field), value ? "true" : "false");
  return out.finish();
}

}  // namespace jobflow::jobs
