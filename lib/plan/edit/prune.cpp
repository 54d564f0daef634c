// Keeps the record from growing with each edit.
#include <algorithm>
#include <limits>
#include <set>

#include "plan/edit/membership.hpp"

namespace jobflow::plan {
namespace {

// Removed nodes that are kept only so that their attempt numbers are not reused.
constexpr std::size_t max_tombstones = 100;

// Tells which runs and skips are still needed.
class Needs {
 public:
  explicit Needs(const Pass& pass) : pass_(pass) {
    for (const model::NodeRecord& node : pass.record.nodes()) {
      if (node.unlisted && stands_alone(node)) steps_of_items_.insert(node.group);
    }
    find_ancestors();
  }

  bool has_descendant(model::RunRef run) const { return ancestors_.contains(run); }

  bool is_named_in_a_trace(model::NodeId node) const {
    const auto first = ancestors_.lower_bound({node, std::numeric_limits<model::RunNumber>::min()});
    return first != ancestors_.end() && first->node == node;
  }

  // The skipped items of a removed step stay with it, or putting it back would reopen it.
  bool keeps_run(const model::NodeRecord& node) const {
    if (stands_alone(node) || (node.has_run_or_skip() && has_descendant(node.current_run()))) return true;
    const bool is_skipped_item = node.is_item() && node.stopped() && !pass_.record.in_spec(node.group);
    return is_skipped_item && keeps_run(pass_.record[node.group]);
  }

 private:
  // Whether the node keeps its run even if nothing came after that.
  bool stands_alone(const model::NodeRecord& node) const {
    if (pass_.record.in_spec(node.id) || node.reopened || steps_of_items_.contains(node.id)) return true;
    const auto exists = [](const model::Job& job) { return job.presence != model::Presence::Gone; };
    const bool has_job = pass_.in.jobs_known ? std::ranges::any_of(pass_.in.jobs.of(node.id), exists) : node.has_run();
    return has_job || pass_.occupied(node);
  }

  // Each run's trace is read once.
  void find_ancestors() {
    std::vector<const model::RunRefs*> unread;
    for (const model::NodeRecord& node : pass_.record.nodes()) {
      const bool same_as_last = !unread.empty() && unread.back() == &*node.after;
      if (node.after.size() > 0 && !same_as_last && stands_alone(node)) unread.push_back(&*node.after);
      // A job that has yet to turn up may have come after any run that was taken away.
      if (!pass_.in.may_have_unseen_jobs) continue;
      for (const model::PastRun& past : node.past) {
        ancestors_.insert({node.id, past.number});
        unread.push_back(&past.after);
      }
    }
    while (!unread.empty()) {
      const model::RunRefs& trace = *unread.back();
      unread.pop_back();
      for (const model::RunRef run : trace) {
        const model::RunRefs* earlier = ancestors_.insert(run).second ? pass_.record.predecessors(run) : nullptr;
        if (earlier != nullptr) unread.push_back(earlier);
      }
    }
  }

  const Pass& pass_;
  std::set<model::NodeId> steps_of_items_;  // that stand alone
  std::set<model::RunRef> ancestors_;       // of the nodes that stand alone
};

// An item cannot be stored without its step.
void forget(model::Record& record, std::vector<model::NodeId> nodes) {
  std::ranges::sort(nodes);
  std::set<model::NodeId> steps_with_items;
  for (const model::NodeRecord& node : record.nodes()) {
    if (node.is_item() && !std::ranges::binary_search(nodes, node.id)) steps_with_items.insert(node.group);
  }
  for (const model::NodeId id : nodes) {
    if (!steps_with_items.contains(id)) record.forget(id);
  }
}

}  // namespace

void prune(Pass& pass) {
  model::Record& record = pass.record;
  if (!record.has_leftovers()) return;

  const Needs needs(pass);
  std::vector<model::NodeId> forgotten;
  std::size_t tombstones = 0;
  for (const model::NodeRecord& node : record.nodes()) {
    if (!node.past.empty())
      record.keep_past_runs(node.id, [&](model::RunNumber run) { return needs.has_descendant({node.id, run}); });
    if (needs.keeps_run(node)) continue;
    record.forget_run(node.id);
    if (needs.is_named_in_a_trace(node.id)) continue;
    if (node.attempt <= record.flow().attempt_floor || ++tombstones > max_tombstones) forgotten.push_back(node.id);
  }
  if (!forgotten.empty()) forget(record, std::move(forgotten));
}

}  // namespace jobflow::plan
