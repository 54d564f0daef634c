#include "cli/ui/browsing/browse.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/cluster/stored_items.hpp"
#include "cli/render/render_flow.hpp"
#include "cli/render/terminal/words.hpp"
#include "cli/ui/browsing/summaries.hpp"
#include "cli/view/advice.hpp"
#include "jobs/jobs.hpp"

namespace jobflow::cli::ui {
namespace {

constexpr std::size_t items_in_page = 100;
constexpr int not_loaded = 425;
constexpr std::string_view unchanged = R"({"unchanged":true})";

void write_summaries(json::Writer& out, LiveObjects& live, std::string (*summarize)(const json::Value&)) {
  for (LiveObjects::Object& object : std::views::values(live.objects())) {
    if (object.summary.empty()) object.summary = summarize(json::parse(object.text));
    out.json_item(object.summary);
  }
}

void write_scopes(json::Writer& out, const LiveObjects& live) {
  for (const auto& entry : live.scopes()) {
    out.object_item([&] {
      out.text("namespace", entry.first);
      out.flag("loaded", entry.second.loaded);
      if (!entry.second.failure) return;
      out.number("code", entry.second.failure->code);
      out.text("error", entry.second.failure->what());
    });
  }
}

std::map<model::NodeId, const model::StepStatus*> items_in_status(const StoredFlow& flow) {
  std::map<model::NodeId, const model::StepStatus*> items;
  for (const model::StepStatus& step : flow.stored.status.steps) {
    if (!step.items) continue;
    for (const model::ItemStatus& item : step.items->list) items.emplace(item.status.node, &item.status);
  }
  return items;
}

}  // namespace

Browser::Browser(Cluster& cluster, const std::vector<std::string>& namespaces)
    : flows_(cluster, job_flows), schedules_(cluster, cron_job_flows), deleted_(cluster) {
  for (const std::string& ns : namespaces) {
    flows_.watch(ns);
    schedules_.watch(ns);
    deleted_.watch(ns);
  }
}

std::string Browser::lists(const Call& call) {
  const std::string revision = std::to_string(flows_.revision() + schedules_.revision() + deleted_.revision());
  if (call.known == revision) return std::string(unchanged);
  json::Writer out;
  out.text("revision", revision);
  out.list("flowScopes", [&] { write_scopes(out, flows_); });
  out.list("scheduleScopes", [&] { write_scopes(out, schedules_); });
  out.list("flows", [&] { write_summaries(out, flows_, summarize_flow); });
  out.list("deletedFlows", [&] {
    for (auto& [name, flow] : deleted_.flows()) {
      if (flow.object.summary.empty()) flow.object.summary = summarize_flow(json::parse(flow.object.text));
      if (!flows_.objects().contains(name)) out.json_item(flow.object.summary);
    }
  });
  out.list("schedules", [&] { write_summaries(out, schedules_, summarize_schedule); });
  return out.finish();
}

const LiveObjects::Object& Browser::find(const Call& call) {
  if (call.name.empty()) throw RequestError(http::bad_request, "no flow is named");
  const LiveObjects::Scope& scope = flows_.watch(call.ns);
  if (scope.failure)
    throw RequestError(scope.failure->code == http::forbidden ? http::forbidden : 0, scope.failure->what());
  if (!scope.loaded) throw RequestError(not_loaded, "the flows are still being listed");
  const auto found = flows_.objects().find({call.ns, call.name});
  if (found != flows_.objects().end()) return found->second;
  deleted_.watch(call.ns);
  const auto deleted = deleted_.flows().find({call.ns, call.name});
  if (deleted == deleted_.flows().end())
    throw RequestError(http::not_found, fmt::format("there is no flow {} in namespace {}", call.name, call.ns));
  return deleted->second.object;
}

json::Document Browser::object(const Call& call) {
  stored(call);
  return json::parse(find(call).text);
}

void Browser::visit_flows_with_locks(const std::string& ns, const std::function<void(const json::Value&)>& visit) {
  for (const auto& [name, object] : flows_.objects()) {
    if (name.first == ns && object.text.find(R"("locks":)") != std::string::npos) visit(json::parse(object.text));
  }
}

// The nearest first, each with its step that leads down to the call's flow.
void Browser::write_parents(json::Editor out, const Call& call) {
  out.list("parents");
  if (!stored(call).flow.is_child()) return;
  json::Document flow = object(call);
  for (std::size_t depth = 0; depth < model::max_flow_depth; ++depth) {
    const std::optional<jobs::Owner> owner = jobs::owning_flow(flow);
    const auto parent = owner ? flows_.objects().find({call.ns, owner->name}) : flows_.objects().end();
    if (!owner || parent == flows_.objects().end()) return;
    out.append_object("parents")
        .set("name", owner->name)
        .set("step", json::text(json::at(flow, "metadata", "annotations", model::key::step)));
    flow = json::parse(parent->second.text);
  }
}

const StoredFlow& Browser::stored(const Call& call) {
  const LiveObjects::Object& object = find(call);
  if (decoded_version_ != object.version || !decoded_) {
    listed_step_.clear();
    listed_items_ = {};
    decoded_.emplace(json::parse(object.text));
    decoded_version_ = object.version;
  }
  if (!call.uid.empty() && call.uid != decoded_->flow.meta.uid)
    throw RequestError(http::conflict, "the flow has been deleted, and another has its name");
  return *decoded_;
}

std::string Browser::flow(const Call& call) {
  const std::string revision = std::to_string(find(call).version);
  if (call.known == revision) return std::string(unchanged);
  const model::Metadata& meta = stored(call).flow.meta;
  FlowView view = stored(call).view();
  if (!flows_.objects().contains({call.ns, call.name}))
    view.deleted = deleted_.flows().at({call.ns, call.name}).deleted;
  json::Document answer;
  json::Editor root(answer);
  write_flow_json(root, view);
  root.set("revision", revision)
      .set("uid", meta.uid)
      .set("generation", meta.generation)
      .set_flag("deleting", meta.deleting)
      .list("advice");
  write_parents(root, call);
  root.list("approved");
  for (const StepView& step : view.steps) {
    if (meta.approved->contains(step.approval) && !step.approval.empty()) root.append("approved", step.name);
    if (const std::string action = advise_on(view, step); !action.empty())
      root.append_object("advice").set("step", step.name).set("action", action);
  }
  return json::dump(answer);
}

std::string Browser::source(const Call& call) {
  const json::Document object = json::parse(find(call).text);
  if (json::too_deep(json::at(object, "spec")))
    throw RequestError(http::unprocessable, "the flow's spec nests too deeply to be edited here");
  json::Writer out;
  out.text("uid", json::text(json::at(object, "metadata", "uid")));
  out.number("generation", json::integer(json::at(object, "metadata", "generation")).value_or(0));
  // As a text, since the browser's own JSON would round large integers.
  out.text("spec", json::dump(json::at(object, "spec")));
  return out.finish();
}

const std::vector<plan::ListedItem>& Browser::items_of(const Call& call) {
  const StoredFlow& flow = stored(call);
  if (listed_step_ == call.step) return listed_items_;
  listed_items_ = list_items(flow, call.step);
  listed_step_ = call.step;
  // Without their jobs, all live items seem to be Pending. The status knows better of those that it lists.
  const std::map<model::NodeId, const model::StepStatus*> known = items_in_status(flow);
  for (plan::ListedItem& item : listed_items_) {
    const auto found = known.find(item.status.node);
    if (found != known.end() && is_live(item.status.state)) item.status = *found->second;
  }
  return listed_items_;
}

std::string Browser::items(const Call& call) {
  const std::string wanted = lower_case(call.text);
  const auto known = items_in_status(stored(call));
  std::vector<StepView> page;
  std::vector<std::string> live;  // the items on the page that may be either Pending or Running
  std::size_t matches = 0;
  for (const plan::ListedItem& item : items_of(call)) {
    const bool is_either = is_live(item.status.state) && !known.contains(item.status.node);
    const bool has_state = call.state == model::to_string(item.status.state) || (is_either && call.state == "Running");
    if (!call.state.empty() && !has_state) continue;
    if (!wanted.empty() && lower_case(item.label).find(wanted) == std::string::npos) continue;
    if (matches++ < call.offset || page.size() == items_in_page) continue;
    page.push_back(view_item(call.step, item.label, item.record, item.status));
    if (is_either) live.push_back(item.label);
  }
  json::Writer out;
  out.number("matches", static_cast<std::int64_t>(matches));
  out.list("pendingOrRunning", [&] {
    for (const std::string& label : live) out.text_item(label);
  });
  out.json("page", render_items_json(page));
  return out.finish();
}

}  // namespace jobflow::cli::ui
