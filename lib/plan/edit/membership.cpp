#include "plan/edit/membership.hpp"

#include <algorithm>

namespace jobflow::plan {
namespace {

// Removed steps that are kept only so that their attempt numbers are not reused.
constexpr std::size_t max_tombstones = 100;

Change admit(model::Record& record, const model::NodeRecord& node) {
  const bool started_by_this_edit = node.reopened;
  const bool restored = (node.has_run() || node.stopped()) && !started_by_this_edit;
  record.set_reopened(node.id, !restored && record.flow().generation != 0);
  return {restored ? Change::Kind::Restored : Change::Kind::Added, node.name};
}

void list_item(model::Record& record, const model::NodeRecord& item, std::vector<Change>* changes) {
  const model::NodeRecord& step = record[item.group];
  const bool restored = item.has_run() || item.stopped();
  record.set_listed(item.id, true);
  record.set_reopened(item.id, !restored && (step.reopened || (changes != nullptr && record.flow().generation != 0)));
  if (changes != nullptr)
    add_change(*changes,
               {.kind = restored ? Change::Kind::Restored : Change::Kind::Added, .step = step.name, .items = 1});
}

void unlist_items(model::Record& record, const std::vector<model::NodeId>& listed, std::vector<Change>* changes) {
  std::map<model::StepIndex, Change> removals;
  for (const model::NodeRecord& node : record.nodes()) {
    if (!node.is_item() || node.unlisted || std::ranges::binary_search(listed, node.id)) continue;
    const model::NodeRecord& step = record[node.group];
    if (const auto index = record.step_of(step.id)) {
      Change& removal = removals.try_emplace(*index, Change{Change::Kind::Removed, step.name}).first->second;
      ++removal.items;
      removal.cancels_job = removal.cancels_job || node.state == model::NodeState::Live;
    } else if (changes != nullptr && node.state == model::NodeState::Live) {
      const auto removal = std::ranges::find(*changes, step.name, &Change::step);
      if (removal != changes->end()) removal->cancels_job = true;
    }
    record.set_listed(node.id, false);
    record.set_reopened(node.id, false);
    record.details(node.id).block = {};
  }
  if (changes != nullptr) std::ranges::move(std::views::values(removals), std::back_inserter(*changes));
}

// Tells which nodes keep their runs even if no other descends from them.
class Keepers {
 public:
  explicit Keepers(const Pass& pass) : pass_(pass) {
    for (const model::NodeRecord& node : pass.record.nodes()) {
      if (node.unlisted && stands_alone(node)) steps_of_items_.insert(node.group);
    }
  }

  bool stands_alone(const model::NodeRecord& node) const {
    if (pass_.record.in_spec(node.id) || node.reopened || steps_of_items_.contains(node.id)) return true;
    const auto exists = [](const model::Job& job) { return job.presence != model::Presence::Gone; };
    const bool has_job = pass_.in.jobs_known ? std::ranges::any_of(pass_.in.jobs.of(node.id), exists) : node.has_run();
    return has_job || pass_.occupied(node);
  }

 private:
  const Pass& pass_;
  std::set<model::NodeId> steps_of_items_;
};

// Every run that one which stands alone descends from.
std::set<model::RunRef> find_ancestors(const Pass& pass, const Keepers& keepers) {
  std::set<model::RunRef> ancestors;
  std::vector<const model::RunRefs*> unvisited;
  for (const model::NodeRecord& node : pass.record.nodes()) {
    const bool same_as_last = !unvisited.empty() && unvisited.back() == &*node.after;
    if (!same_as_last && keepers.stands_alone(node)) unvisited.push_back(&*node.after);
  }
  while (!unvisited.empty()) {
    const model::RunRefs& after = *unvisited.back();
    unvisited.pop_back();
    for (const model::RunRef run : after) {
      if (!ancestors.insert(run).second) continue;
      if (const model::RunRefs* earlier = pass.record.predecessors(run)) unvisited.push_back(earlier);
    }
  }
  return ancestors;
}

}  // namespace

void align_steps(Pass& pass, std::vector<Change>& changes) {
  model::Record& record = pass.record;
  std::vector<model::NodeId> steps;
  steps.reserve(pass.spec().steps.size());
  for (const model::Step& step : pass.spec().steps) {
    const model::NodeId id = steps.emplace_back(model::node_id(step.name));
    if (record.find(id) == nullptr) record.add(step.name, record.flow().attempt_floor);
    if (!record.in_spec(id)) changes.push_back(admit(record, record[id]));
  }

  const std::vector<model::NodeId> before = record.steps();
  record.set_steps(std::move(steps));
  for (const model::NodeId id : before) {
    if (record.in_spec(id)) continue;
    changes.push_back({Change::Kind::Removed, record[id].name, "", record[id].state == model::NodeState::Live});
  }
  for (const model::NodeRecord& node : record.nodes()) {
    if (node.is_item() || record.in_spec(node.id)) continue;
    record.details(node.id).block = {};
    record.set_reopened(node.id, false);
  }
}

bool align_items(Pass& pass, const Lists& lists, std::vector<Change>* changes) {
  model::Record& record = pass.record;
  const model::Revision before = record.revision();
  std::vector<model::NodeId> listed;
  for (model::StepIndex index = 0; index < lists.size(); ++index) {
    const model::NodeId step = record.steps()[index];
    for (std::size_t position = 0; lists[index].items && position < lists[index].items->size(); ++position) {
      const model::ItemKey key = lists[index].items->key(position);
      const model::NodeRecord* item = record.find(listed.emplace_back(model::item_id(step, key)));
      if (item == nullptr) item = &record.add_item(step, key, record.flow().attempt_floor);
      if (item->unlisted) list_item(record, *item, changes);
    }
  }
  std::ranges::sort(listed);
  unlist_items(record, listed, changes);
  return record.revision() != before;
}

void prune(Pass& pass) {
  model::Record& record = pass.record;
  const auto is_current = [&](const model::NodeRecord& node) { return node.past.empty() && record.in_spec(node.id); };
  if (std::ranges::all_of(record.nodes(), is_current)) return;
  const Keepers keepers(pass);
  const std::set<model::RunRef> ancestors = find_ancestors(pass, keepers);
  std::vector<model::NodeId> forgotten;
  std::size_t tombstones = 0;
  for (const model::NodeRecord& node : record.nodes()) {
    record.keep_past_runs(node.id, [&](model::Attempt run) { return ancestors.contains({node.id, run}); });
    if (keepers.stands_alone(node) || ancestors.contains({node.id, node.run.number})) continue;
    record.forget_run(node.id);
    const auto named = ancestors.lower_bound({node.id, 0});
    if (named != ancestors.end() && named->node == node.id) continue;
    if (node.attempt <= record.flow().attempt_floor || ++tombstones > max_tombstones) forgotten.push_back(node.id);
  }
  // An item cannot be stored without its step.
  std::set<model::NodeId> steps_with_items;
  for (const model::NodeRecord& node : record.nodes()) {
    if (node.is_item() && !std::ranges::binary_search(forgotten, node.id)) steps_with_items.insert(node.group);
  }
  for (const model::NodeId id : forgotten) {
    if (!steps_with_items.contains(id)) record.forget(id);
  }
}

}  // namespace jobflow::plan
