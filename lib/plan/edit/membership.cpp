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

// Whether the node keeps its run even if no other descends from it.
bool stands_alone(const Pass& pass, const model::NodeRecord& node) {
  const auto exists = [](const model::Job& job) { return job.presence != model::Presence::Gone; };
  const bool has_job = pass.in.jobs_known ? std::ranges::any_of(pass.in.jobs.of(node.id), exists) : node.has_run();
  return pass.record.in_spec(node.id) || node.reopened || has_job || pass.occupied(node);
}

// Every run that one which stands alone descends from.
std::set<model::RunRef> find_ancestors(const Pass& pass) {
  std::set<model::RunRef> ancestors;
  std::vector<const model::RunRefs*> unvisited;
  for (const model::NodeRecord& node : pass.record.nodes()) {
    if (stands_alone(pass, node)) unvisited.push_back(&node.after);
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
    if (record.in_spec(node.id)) continue;
    record.details(node.id).block.reset();
    record.set_reopened(node.id, false);
  }
}

void prune(Pass& pass) {
  model::Record& record = pass.record;
  const std::set<model::RunRef> ancestors = find_ancestors(pass);
  std::vector<model::NodeId> forgotten;
  std::size_t tombstones = 0;
  for (const model::NodeRecord& node : record.nodes()) {
    record.keep_past_runs(node.id, [&](model::Attempt run) { return ancestors.contains({node.id, run}); });
    if (stands_alone(pass, node) || ancestors.contains({node.id, node.run.number})) continue;
    record.forget_run(node.id);
    const auto named = ancestors.lower_bound({node.id, 0});
    if (named != ancestors.end() && named->node == node.id) continue;
    if (node.attempt <= record.flow().attempt_floor || ++tombstones > max_tombstones) forgotten.push_back(node.id);
  }
  for (const model::NodeId id : forgotten) record.forget(id);
}

}  // namespace jobflow::plan
