#include "plan/expand/lists.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/pipeline/resolve.hpp"

namespace jobflow::plan {
namespace {

using model::StepIndex;

List read_list(const Pass& pass, const model::ForEach& for_each) try {
  if (for_each.list || !has_sources(pass.record, for_each)) return {for_each.list};
  const model::Resolve values = model::start_values(pass.in.flow, pass.record, pass.in.jobs, model::Outcome::Failed);
  return {std::make_shared<const model::ItemList>(for_each.read_list(values))};
} catch (const model::MissingOutput& error) {
  return {.missing = error.what()};
} catch (const model::InvalidValue& error) {
  return {.refusal = {std::string(model::failure::invalid_value), fmt::format("forEach: {}", error.what())}};
}

// Release 0.2 ran 3.1 and 3.10 as one item. A step that has succeeded so gains the other only from an edit.
void keep_items_as_run(const model::Record& record, model::NodeId step, List& list) {
  const model::NodeRecord& head = record[step];
  if (!list.items || head.state != model::NodeState::Succeeded || record.backlog_of(step) != nullptr) return;
  const std::shared_ptr<const model::ItemList> merged = list.items->with_spellings_merged();
  for (std::size_t position = 0; merged && position < list.items->size(); ++position) {
    if (!record.in_spec(model::item_id(step, list.items->key(position)))) list.items = merged;
  }
}

// Holds lists from outputs to the flow's limits, of which the spec's own lists have had their share.
class Admission {
 public:
  Admission(const Pass& pass, Lists& lists) : pass_(pass), lists_(lists) {}

  // `family` is the step whose list it is, and those that share it through `of`.
  void admit(const std::vector<StepIndex>& family, bool in_edit) {
    const StepIndex root = family.front();
    const std::size_t size = lists_[root].items->size();
    const model::NodeRecord& head = pass_.record[pass_.record.steps()[root]];
    if (!in_edit && head.reason == model::failure::too_many_items) {
      lists_[root] = {.refusal = head.note()};
      return;
    }
    std::size_t bytes = 0;
    for (const StepIndex step : family) bytes += model::item_record_bytes(pass_.spec().steps[step], size);
    if (items_ + size * family.size() > model::max_items) {
      return refuse(root, fmt::format("a flow may have {} in all", model::max_items));
    }
    if (!is_listed(root) && bytes > room()) return refuse(root, "the flow's record has no room for them");
    if (!is_listed(root)) *room_ -= bytes;
    items_ += size * family.size();
  }

  void count(std::size_t items) { items_ += items; }

  bool is_listed(StepIndex step) const {
    const model::ItemList& items = *lists_[step].items;
    const model::NodeId id = pass_.record.steps()[step];
    return items.size() == 0 || pass_.record.backlog_of(id) != nullptr ||
           pass_.record.in_spec(model::item_id(id, items.key(0)));
  }

 private:
  void refuse(StepIndex step, std::string_view limit) {
    lists_[step] = {.refusal = {std::string(model::failure::too_many_items),
                                fmt::format("Its list has {} items, and {}", lists_[step].items->size(), limit)}};
  }

  std::size_t room() {
    if (!room_) {
      const std::size_t taken = model::largest_record_bytes(pass_.spec()) + model::output_bytes(pass_.record) +
                                model::leftover_record_bytes(pass_.record, pass_.in.flow);
      room_ = pass_.in.room.bytes - std::min(taken, pass_.in.room.bytes);
    }
    return *room_;
  }

  const Pass& pass_;
  Lists& lists_;
  std::size_t items_ = 0;
  std::optional<std::size_t> room_;
};

}  // namespace

bool fans_out(const model::Step& step, const model::NodeRecord& node) {
  return step.for_each && (!node.has_run() || node.has_fanned_out());
}

bool has_sources(const model::Record& record, const model::ForEach& for_each) {
  return std::ranges::all_of(for_each.sources,
                             [&](const std::string& name) { return record[model::node_id(name)].finished(); });
}

Lists read_lists(const Pass& pass, bool in_edit) {
  const std::vector<model::Step>& steps = pass.spec().steps;
  Lists lists(steps.size());
  std::map<StepIndex, StepIndex> roots;
  std::map<StepIndex, std::vector<StepIndex>> families;  // by their roots
  for (const StepIndex step : pass.in.flow.graph.order) {
    const model::ForEach* for_each = steps[step].for_each.get();
    if (for_each == nullptr) continue;
    roots[step] = for_each->of.empty() ? step : roots.at(*pass.record.step_of(model::node_id(for_each->of)));
    families[roots[step]].push_back(step);
    if (!for_each->of.empty()) continue;
    lists[step] = read_list(pass, *for_each);
    if (!in_edit) keep_items_as_run(pass.record, pass.record.steps()[step], lists[step]);
  }

  Admission admission(pass, lists);
  std::vector<StepIndex> from_outputs;
  for (const auto& [root, family] : families) {
    if (!lists[root].items) continue;
    if (steps[root].for_each->list) {
      admission.count(lists[root].items->size() * family.size());
    } else {
      from_outputs.push_back(root);
    }
  }
  std::ranges::stable_partition(from_outputs, [&](StepIndex root) { return admission.is_listed(root); });
  for (const StepIndex root : from_outputs) admission.admit(families[root], in_edit);

  for (const auto& [step, root] : roots) lists[step].items = lists[root].items;
  for (const StepIndex step : std::views::keys(roots)) {
    if (!fans_out(steps[step], pass.record[pass.record.steps()[step]])) lists[step] = {};
  }
  return lists;
}

}  // namespace jobflow::plan
