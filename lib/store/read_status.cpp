#include "store/read_status.hpp"

#include <algorithm>
#include <unordered_map>

#include "model/words.hpp"
#include "store/volcano/layout.hpp"
#include "store/volcano/volcano_fields.hpp"

namespace jobflow::store {
namespace {

using json::at;

std::vector<model::Condition> read_conditions(const json::Value& holder) {
  const json::Value& list = at(holder, "conditions");
  std::vector<model::Condition> conditions;
  for (const json::Value& each : json::items(list.IsArray() ? list : at(holder, "state", "conditions"))) {
    conditions.push_back({text_at(each, "type"),
                          json::text(at(each, "status")) == "True",
                          {text_at(each, "reason"), text_at(each, "message")},
                          read_time(at(each, "lastTransitionTime")).value_or(model::Time())});
  }
  return conditions;
}

void read_state(const json::Value& shown, model::StepStatus& step) {
  step.state =
      model::value_for<model::StepState>(json::text(at(shown, "state")), model::step_state_words).value_or(step.state);
  step.note = {text_at(shown, "reason"), text_at(shown, "message")};
  step.approval = text_at(shown, "approval");
}

using NodesByJob = std::unordered_map<std::string_view, model::NodeId>;

// Of the items that the status lists.
NodesByJob find_listed_items(const json::Value& holder, const model::Record& record) {
  NodesByJob nodes;
  for (const json::Value& step : json::items(at(holder, "steps"))) {
    for (const json::Value& item : json::items(at(step, "items", "list")))
      nodes.emplace(json::text(at(item, "job")), 0);
  }
  nodes.erase("");
  for (const model::NodeRecord& node : record.nodes()) {
    if (const auto found = nodes.find(node.job); found != nodes.end()) found->second = node.id;
  }
  return nodes;
}

// The node of one that has had no job is left unknown.
std::vector<model::ItemStatus> read_items(const json::Value& list, NodesByJob& nodes) {
  std::vector<model::ItemStatus> items;
  for (const json::Value& shown : json::items(list))
    read_state(
        shown,
        items.emplace_back(model::ItemStatus{text_at(shown, "item"), {nodes[json::text(at(shown, "job"))]}}).status);
  return items;
}

// As they are shown. Where the status has shed them, as the record tells.
std::vector<model::StepStatus> read_steps(const json::Value& holder, const model::Record& record) {
  const auto shown = json::items(at(holder, "steps"));
  std::map<model::NodeId, model::ItemCounts> counts = model::count_items(record);
  NodesByJob listed = find_listed_items(holder, record);
  std::vector<model::StepStatus> steps;
  for (const model::NodeId id : record.steps()) {
    const std::size_t index = steps.size();
    model::StepStatus& step =
        steps.emplace_back(model::StepStatus{id, model::shown_state(record[id]), record[id].note()});
    const bool is_shown = index < shown.size() && json::text(at(shown[index], "name")) == record[id].name;
    if (is_shown) read_state(shown[index], step);
    if (!counts.contains(id)) continue;
    step.items = std::make_shared<const model::ItemsStatus>(
        model::ItemsStatus{counts[id], is_shown ? read_items(at(shown[index], "items", "list"), listed)
                                                : std::vector<model::ItemStatus>()});
  }
  return steps;
}

void settle_definitions(model::Record& record, const model::Flow& flow) {
  if (record.flow().generation != flow.meta.generation) return;
  for (const model::Step& step : flow.spec.steps) {
    const model::NodeRecord* node = record.find(model::node_id(step.name));
    if (node == nullptr || !node->run.definition.inexact()) continue;
    if (node->run.definition.shown() == step.definition.shown()) record.restate_definition(node->id, step.definition);
  }
}

}  // namespace

model::StoredStatus read_status(const json::Value& object) {
  model::StoredStatus stored{.volcano = read_volcano_fields(at(object, "status"))};
  json::Document annotation;
  const json::Value* holder = find_record_holder(object, annotation);
  if (holder == nullptr) return stored;

  stored.record = read_record(*holder, at(object, "status"), json::text(at(object, "metadata", "name")));
  stored.status = {json::integer(at(*holder, "observedGeneration")).value_or(0), read_steps(*holder, *stored.record),
                   read_conditions(*holder), read_products(*holder)};
  return stored;
}

std::optional<WriteMark> read_write_mark(const json::Value& object) {
  json::Document annotation;
  const json::Value* holder = find_record_holder(object, annotation);
  return holder == nullptr ? std::nullopt : std::optional(read_mark(*holder));
}

model::StoredStatus read_status(const json::Value& object, const model::Flow& flow) {
  model::StoredStatus stored = read_status(object);
  if (!stored.record) return stored;
  settle_definitions(*stored.record, flow);
  // A record from before format 3 has no halt, and marks only runs as outdated. The planner has yet to mark its skips.
  const auto is_outdated = [](const model::NodeRecord& node) { return node.run.outdated; };
  if (!stored.record->flow().halt && std::ranges::any_of(stored.record->nodes(), is_outdated))
    stored.record->recheck_at_next_change();
  return stored;
}

}  // namespace jobflow::store
