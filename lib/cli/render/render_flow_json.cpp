#include "base/time.hpp"
#include "cli/render/pretty_json.hpp"
#include "cli/render/render_flow.hpp"
#include "model/pipeline/artifacts.hpp"

namespace jobflow::cli {
namespace {

using std::chrono::floor;
using std::chrono::seconds;

void set_if_any(json::Editor& object, std::string_view key, std::string_view text) {
  if (!text.empty()) object.set(key, text);
}

void set_map(json::Editor& object, std::string_view key, const model::TextMap& entries) {
  for (const auto& [name, text] : entries) object.object(key).set(name, text);
}

void set_times(json::Editor& object, std::optional<model::Time> start, std::optional<model::Time> completion) {
  if (start) object.set("startTime", format_time(floor<seconds>(*start)));
  if (completion) object.set("completionTime", format_time(floor<seconds>(*completion)));
}

void write_summary(json::Editor& root, const FlowView& flow) {
  root.set("name", flow.name).set("namespace", flow.ns).set("phase", model::to_string(flow.phase));
  root.set("status", flow.summary()).set_flag("stopped", flow.stopped);
  root.set_flag("suspended", flow.suspended).set_flag("observed", flow.observed);
  root.set("progress", flow.progress());
  set_times(root, flow.start_time, flow.completion_time);
  set_if_any(root, "managedBy", flow.managed_by);
  set_if_any(root, "lastEdit", flow.last_edit);
  for (const auto& [name, value] : flow.params) root.object("params").set(name, value);
  const model::Products products(flow.outputs);
  set_map(root, "outputs", products.values);
  set_map(root, "artifacts", products.artifacts);
  set_if_any(root, "root", flow.root);
  if (flow.deleted) root.set("deletionTime", format_time(floor<seconds>(*flow.deleted)));
  root.list("errors");
  for (const std::string& problem : flow.problems) root.append("errors", problem);
}

void write_steps(json::Editor holder, const std::vector<StepView>& steps);

void write_state(json::Editor entry, const StepView& step) {
  entry.set("state", model::to_string(step.state)).set("attempt", std::int64_t{step.attempt});
  set_if_any(entry, "job", step.job);
  set_if_any(entry, "reason", step.note.reason);
  set_if_any(entry, "message", step.note.message);
  set_if_any(entry, "approval", step.approval);
  if (step.pod_failure.exit_code) entry.set("exitCode", std::int64_t{*step.pod_failure.exit_code});
  if (step.finally) entry.set_flag("finally", true);
  if (step.outdated) entry.set_flag("outdated", true);
  if (step.template_changed) entry.set_flag("templateChanged", true);
  if (step.counts.templates_differ) entry.set_flag("mixedTemplates", true);
  const model::Products products(*step.outputs);
  set_map(entry, "outputs", products.values);
  set_map(entry, "artifacts", products.artifacts);
  set_times(entry, step.start_time, step.completion_time);
  if (step.is_sub_flow()) entry.set_flag("subFlow", true);
  if (!step.inner.empty()) write_steps(entry, step.inner);
}

void write_list(json::Editor holder, std::string_view key, const std::vector<StepView>& items) {
  holder.list(key);
  for (const StepView& item : items) write_state(holder.append_object(key).set("item", item.label), item);
}

void write_items(json::Editor items, const StepView& step) {
  for (const auto& [key, count] : step.counts.shown()) items.set(key, static_cast<std::int64_t>(count));
  write_list(items, "list", step.items);
}

void write_steps(json::Editor holder, const std::vector<StepView>& steps) {
  holder.list("steps");
  for (const StepView& step : steps) {
    json::Editor item = holder.append_object("steps");
    write_state(item.set("name", step.name), step);
    if (step.fans_out) write_items(item.object("items"), step);
    set_if_any(item, "script", step.short_form->script);
    set_map(item, "inputs", step.short_form->inputs);
    set_map(item, "outputFiles", step.short_form->output_files);
    item.list("after");
    for (const std::string& target : step.depends_on.targets) item.append("after", target);
  }
}

}  // namespace

std::string render_items_json(const std::vector<StepView>& items) {
  json::Document document;
  write_list(json::Editor(document), "items", items);
  return pretty_json(document);
}

std::string render_flows_json(const std::vector<FlowView>& flows) {
  json::Document document;
  json::Editor(document).list("flows");
  for (const FlowView& flow : flows) {
    json::Editor item = json::Editor(document).append_object("flows");
    write_summary(item, flow);
  }
  return pretty_json(document);
}

void write_flow_json(json::Editor root, const FlowView& flow) {
  write_summary(root, flow);
  write_steps(root, flow.steps);
}

std::string render_flow_json(const FlowView& flow) {
  json::Document document;
  write_flow_json(json::Editor(document), flow);
  return pretty_json(document);
}

}  // namespace jobflow::cli
