// Adds items to the record and removes them. A new item joins its step's backlog, unless it needs a node of its own.
#include <algorithm>
#include <set>
#include <utility>

#include "plan/edit/membership.hpp"

namespace jobflow::plan {
namespace {

using model::NodeId;

std::vector<model::ItemKey> sorted(const model::ItemKeys& keys) {
  std::vector<model::ItemKey> all(keys.size());
  for (std::size_t position = 0; position < all.size(); ++position) all[position] = keys[position];
  std::ranges::sort(all);
  return all;
}

class ItemAligner {
 public:
  ItemAligner(Pass& pass, const Lists& lists, std::vector<Change>* changes)
      : pass_(pass), record_(pass.record), lists_(lists), changes_(changes) {
    for (const model::NodeRecord& node : record_.nodes()) {
      if (node.is_item() && !node.is_backlog()) with_item_nodes_.insert(node.group);
    }
  }

  void align() {
    for (const model::StepIndex step : pass_.in.flow.graph.order) {
      if (lists_[step].items) align_list(step);
    }
    // A backlog that has run empty stays as it is, for as long as its step does.
    const auto was_listed = [&](const model::NodeRecord& node) {
      return node.is_item() && !node.unlisted && (node.weight() > 0 || !record_.in_spec(node.group));
    };
    if (std::cmp_not_equal(std::ranges::count_if(record_.nodes(), was_listed), listed_.size())) {
      std::ranges::sort(listed_);
      for (const model::NodeRecord& node : record_.nodes()) {
        if (was_listed(node) && !std::ranges::binary_search(listed_, node.id)) unlist(node);
      }
    }
    if (changes_ != nullptr) std::ranges::move(std::views::values(removals_), std::back_inserter(*changes_));
  }

 private:
  // How many items are left to a backlog.
  struct Left {
    std::size_t kept = 0;
    std::size_t added = 0;
  };

  void align_list(model::StepIndex index) {
    const NodeId step = record_.steps()[index];
    const model::NodeRecord* backlog = record_.backlog_of(step);
    if (backlog != nullptr && backlog->unlisted) list(*backlog);
    const Left left = list_items_with_nodes(index);

    const std::size_t removed = (backlog != nullptr ? backlog->backlog_size : 0) - left.kept;
    const bool is_new = record_.backlog_of(step) == nullptr;
    if (is_new && left.added == 0) return;
    record_.set_backlog(step, lists_[index].items->keys(), left.kept + left.added, removed + left.added == 0);
    if (left.kept + left.added > 0) listed_.push_back(model::item_id(step, model::backlog_key));
    if (is_new) admit(*record_.backlog_of(step));
    report(Change::Kind::Added, step, left.added);
    if (removed > 0) removal_of(index).items += removed;
  }

  // Takes no time for a list that is as it was, and all in its backlog.
  Left list_items_with_nodes(model::StepIndex index) {
    const NodeId step = record_.steps()[index];
    const model::ItemKeys& keys = lists_[index].items->keys();
    const model::NodeRecord* backlog = record_.backlog_of(step);
    const bool has_same_keys = backlog != nullptr && *backlog->backlog_keys == keys;
    if (!with_item_nodes_.contains(step) && !may_need_nodes(index)) {
      if (backlog == nullptr) return {.added = keys.size()};
      if (has_same_keys && backlog->backlog_size == keys.size()) return {.kept = keys.size()};
    }

    const auto before =
        backlog == nullptr || has_same_keys ? std::vector<model::ItemKey>() : sorted(*backlog->backlog_keys);
    // An item that an edit adds runs through the halt of a policy, so it cannot join those that the halt has skipped.
    const bool is_halted = backlog != nullptr && (backlog->skip_cause == model::SkipCause::Success ||
                                                  backlog->skip_cause == model::SkipCause::Failure);
    Left left;
    for (std::size_t position = 0; position < keys.size(); ++position) {
      const model::ItemKey key = keys[position];
      const model::NodeRecord* item = record_.find(model::item_id(step, key));
      if (item == nullptr) {
        const bool is_known = backlog != nullptr && left.kept < backlog->backlog_size &&
                              (has_same_keys || std::ranges::binary_search(before, key));
        if ((is_known || !is_halted) && !needs_node(index, position, key)) {
          ++(is_known ? left.kept : left.added);
          continue;
        }
        item = is_known ? &record_.open_item(step, key) : &record_.add_item(step, key, record_.flow().attempt_floor);
        with_item_nodes_.insert(step);
      }
      listed_.push_back(item->id);
      if (item->unlisted) list(*item);
    }
    return left;
  }

  const model::ForEach& for_each(model::StepIndex index) const { return *pass_.spec().steps[index].for_each; }

  bool may_need_nodes(model::StepIndex index) const {
    return !for_each(index).reruns.empty() || with_item_nodes_.contains(model::node_id(for_each(index).of));
  }

  // An item needs a node if its twin has one, or it has a `rerun` of its own.
  bool needs_node(model::StepIndex index, std::size_t position, model::ItemKey key) const {
    const model::ForEach& own = for_each(index);
    return (!own.of.empty() && record_.find(model::item_id(model::node_id(own.of), key)) != nullptr) ||
           (!own.reruns.empty() && own.reruns.contains(model::item_label((*lists_[index].items)[position])));
  }

  // A new item runs through a halt if an edit has asked for it. In a step that was skipped before it started, the item
  // shares that skip, and the two then stand or fall alike.
  void admit(const model::NodeRecord& item) {
    const model::NodeRecord& step = record_[item.group];
    record_.set_reopened(item.id, step.reopened || (changes_ != nullptr && record_.flow().generation != 0));
    if (step.stopped() && !step.has_run())
      record_.skip(item.id, step.skip_cause, {step.reason}, *step.after, step.skip);
  }

  void list(const model::NodeRecord& item) {
    const bool restored = item.has_run_or_skip();
    record_.set_listed(item.id, true);
    if (!restored) admit(item);
    report(restored ? Change::Kind::Restored : Change::Kind::Added, item.group, item.weight());
  }

  void unlist(const model::NodeRecord& item) {
    const bool is_live = item.state == model::NodeState::Live;
    if (const auto index = record_.step_of(item.group)) {
      Change& removal = removal_of(*index);
      removal.items += item.weight();
      removal.cancels_job = removal.cancels_job || is_live;
      if (item.is_backlog()) return record_.set_backlog(item.group, {}, 0, false);
    } else if (changes_ != nullptr && is_live) {
      const auto removal = std::ranges::find(*changes_, record_[item.group].name, &Change::step);
      if (removal != changes_->end()) removal->cancels_job = true;
    }
    record_.set_listed(item.id, false);
    record_.set_reopened(item.id, false);
    record_.details(item.id).block = {};
  }

  void report(Change::Kind kind, NodeId step, std::size_t items) {
    if (changes_ != nullptr && items > 0)
      add_change(*changes_, {.kind = kind, .step = record_[step].name, .items = items});
  }

  Change& removal_of(model::StepIndex index) {
    return removals_.try_emplace(index, Change{Change::Kind::Removed, pass_.spec().steps[index].name}).first->second;
  }

  const Pass& pass_;
  model::Record& record_;
  const Lists& lists_;
  std::vector<Change>* changes_;
  std::set<NodeId> with_item_nodes_;  // steps
  std::vector<NodeId> listed_;
  std::map<model::StepIndex, Change> removals_;
};

}  // namespace

bool align_items(Pass& pass, const Lists& lists, std::vector<Change>* changes) {
  const bool has_items = pass.record.size() > pass.record.steps().size() || std::ranges::any_of(lists, &List::known);
  const model::Revision before = pass.record.revision();
  if (has_items) ItemAligner(pass, lists, changes).align();
  return pass.record.revision() != before;
}

}  // namespace jobflow::plan
