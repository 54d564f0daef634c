#include "cli/cluster/rerun_patch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "cli/cluster/spec_patch.hpp"

namespace jobflow::cli {
namespace {

std::span<const json::Value> managers_of(const json::Value& object) {
  return json::items(json::at(object, "metadata", "managedFields"));
}

auto identity_of(const json::Value& entry) {
  return std::tuple(json::text(json::at(entry, "manager")), json::text(json::at(entry, "operation")),
                    json::text(json::at(entry, "subresource")));
}

bool is_ours(const json::Value& entry) {
  return json::text(json::at(entry, "manager")) == retry_manager;
}

bool owns_steps(const json::Value& entry) {
  return json::at(entry, "fieldsV1", "f:spec", "f:flows").IsObject();
}

}  // namespace

std::int64_t Rerun::in_spec(const model::Step& of) const {
  if (counter == Counter::Retry) return of.retry_failed;
  const bool has_own = counter == Counter::Item && of.for_each && of.for_each->reruns.contains(item);
  return std::max(of.rerun, has_own ? of.for_each->reruns.at(item) : 0);
}

std::int64_t Rerun::in_record(const std::optional<model::Record>& record) const {
  const model::NodeRecord* recorded = record ? record->find(node) : nullptr;
  if (recorded == nullptr) return 0;
  return counter == Counter::Retry ? recorded->retry_failed : recorded->rerun;
}

bool has_failed_work(const FlowView& flow, const StepView& step) {
  const bool timed_out = flow.interruption == model::Outcome::TimedOut && step.state == model::StepState::Cancelled;
  // A step that has succeeded has tolerated its failed items, and later steps stand on that.
  const bool may_yet_fail = step.counts.failed > 0 && step.state != model::StepState::Succeeded;
  return step.state == model::StepState::Failed || may_yet_fail || timed_out;
}

bool ran_out_of_time(const FlowView& flow, const StepView& step) {
  return flow.interruption == model::Outcome::TimedOut && step.ended() && !step.done;
}

bool has_same_spec(const json::Value& flow, const json::Value& other) {
  return SpecPatch(flow).text() == SpecPatch(other).text();
}

std::string rerun_patch(const json::Value& flow, const std::vector<Rerun>& reruns) {
  SpecPatch patch(flow);
  std::map<model::StepIndex, std::vector<const Rerun*>> of_items;
  for (const Rerun& rerun : reruns) {
    if (rerun.counter == Rerun::Counter::Item) {
      of_items[rerun.step].push_back(&rerun);
    } else {
      const char* field = rerun.counter == Rerun::Counter::Retry ? "retry" : "rerun";
      patch.add("add", fmt::format("/spec/flows/{}/{}", rerun.step, field)).set("value", rerun.value);
    }
  }
  for (const auto& [step, items] : of_items) {
    json::Editor counters = patch.add("add", fmt::format("/spec/flows/{}/forEach/rerunItems", step)).object("value");
    for (const auto& known :
         json::members(json::at(json::items(json::at(flow, "spec", "flows"))[step], "forEach", "rerunItems")))
      counters.copy(json::text(known.name), known.value);
    for (const Rerun* rerun : items) counters.set(rerun->item, rerun->value);
  }
  return patch.text();
}

std::optional<std::string> ownership_patch(const json::Value& before, const json::Value& latest) {
  if (std::ranges::none_of(managers_of(latest), is_ours)) return std::nullopt;
  std::vector<const json::Value*> entries;
  for (const json::Value& entry : managers_of(before)) {
    if (owns_steps(entry) && !is_ours(entry)) entries.push_back(&entry);
  }
  const std::vector<const json::Value*> owners = entries;
  for (const json::Value& entry : managers_of(latest)) {
    const auto replaces = [&](const json::Value* owner) { return identity_of(*owner) == identity_of(entry); };
    if (!is_ours(entry) && std::ranges::none_of(owners, replaces)) entries.push_back(&entry);
  }
  // An empty list would tell the server to stop tracking the object.
  if (entries.empty()) return std::nullopt;

  SpecPatch patch(latest);
  json::Editor replace = patch.add("replace", "/metadata/managedFields");
  json::Value& list = replace.list("value");
  for (const json::Value* entry : entries) list.PushBack(json::clone(*entry, replace.allocator()), replace.allocator());
  return patch.text();
}

}  // namespace jobflow::cli
