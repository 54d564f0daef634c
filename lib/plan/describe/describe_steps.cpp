#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "plan/describe/describe.hpp"
#include "plan/describe/describer.hpp"

namespace jobflow::plan {
namespace {

using model::NodeState;

constexpr std::size_t most_listed_in_step = 100;
constexpr std::size_t most_listed_in_flow = 2000;
constexpr std::size_t max_label_bytes = 300;

// Of a large step, the status lists the items of the first kinds, as far as there is room.
enum class Concern : std::uint8_t { Failed, Stuck, Live, Retrying, None };

Concern concern_of(const model::NodeRecord& item) {
  if (item.state == NodeState::Failed || item.state == NodeState::AttemptFailed) return Concern::Failed;
  if (item.stuck() || item.details.block) return Concern::Stuck;
  if (item.state == NodeState::Live) return Concern::Live;
  return item.state == NodeState::Backoff ? Concern::Retrying : Concern::None;
}

std::vector<NodeIndex> items_to_list(const Nodes& nodes, const Group& group, std::size_t most) {
  if (group.size() <= most) return {group.items().begin(), group.items().end()};
  std::array<std::vector<NodeIndex>, static_cast<std::size_t>(Concern::None)> by_concern;
  for (const NodeIndex index : group.items()) {
    const auto concern = static_cast<std::size_t>(concern_of(*nodes[index].record));
    if (concern < by_concern.size() && by_concern.at(concern).size() < most) by_concern.at(concern).push_back(index);
  }
  std::vector<NodeIndex> listed;
  for (const std::vector<NodeIndex>& some : by_concern) listed.insert(listed.end(), some.begin(), some.end());
  listed.resize(std::min(listed.size(), most));
  return listed;
}

// The item whose wait says most about that of its step: one that is stuck, or else the next, if none is live.
std::optional<NodeIndex> telling_item(const Nodes& nodes, const Group& group) {
  std::optional<NodeIndex> next;
  bool any_live = false;
  for (const NodeIndex index : group.items()) {
    const model::NodeRecord& item = *nodes[index].record;
    if (concern_of(item) == Concern::Stuck) return index;
    any_live = any_live || item.state == NodeState::Live;
    if (!next && !item.finished()) next = index;
  }
  return any_live ? std::nullopt : next;
}

void explain_by_item(const Describer& describer, const Nodes& nodes, const Group& group, model::StepStatus& status) {
  const model::NodeRecord& step = *nodes[group.head].record;
  const std::optional<NodeIndex> index = step.finished() ? std::nullopt : telling_item(nodes, group);
  if (index) {
    const model::NodeRecord& item = *nodes[*index].record;
    status.note = describer.describe(item).note;
    if (concern_of(item) != Concern::None)
      status.note.message = fmt::format("{}: {}", shorten(nodes.name(*index), max_label_bytes), status.note.message);
  }
  if (index || step.state == NodeState::FannedOut) status.note = with_rerun_cause(std::move(status.note), step);
}

}  // namespace

std::vector<model::StepStatus> describe_steps(const Pass& pass, const Schedule* schedule) {
  const Describer describer(pass, schedule);
  std::map<model::NodeId, model::ItemCounts> counts = model::count_items(pass.record);
  const std::size_t most = std::min(most_listed_in_flow / std::max<std::size_t>(counts.size(), 1), most_listed_in_step);
  std::vector<model::StepStatus> steps;
  steps.reserve(pass.record.steps().size());
  for (const model::NodeId id : pass.record.steps()) {
    const Group* group = schedule != nullptr ? &schedule->nodes().groups()[steps.size()] : nullptr;
    model::StepStatus& status = steps.emplace_back(describer.describe(pass.record[id]));
    if (!counts.contains(id) && (group == nullptr || !group->list.items)) continue;
    model::ItemsStatus items{counts[id]};
    if (group != nullptr) {
      const Nodes& nodes = schedule->nodes();
      explain_by_item(describer, nodes, *group, status);
      for (const NodeIndex index : items_to_list(nodes, *group, most)) {
        items.list.push_back(
            {shorten(model::item_label(nodes.item(index)), max_label_bytes), describer.describe(*nodes[index].record)});
      }
    }
    status.items = std::make_shared<const model::ItemsStatus>(std::move(items));
  }
  return steps;
}

std::vector<model::ItemStatus> describe_items(const Pass& pass, const Schedule& schedule, GroupIndex step) {
  const Describer describer(pass, &schedule);
  const Nodes& nodes = schedule.nodes();
  std::vector<model::ItemStatus> items;
  for (const NodeIndex index : nodes.groups()[step].items())
    items.push_back({model::item_label(nodes.item(index)), describer.describe(*nodes[index].record)});
  return items;
}

}  // namespace jobflow::plan
