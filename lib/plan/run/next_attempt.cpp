#include "plan/run/next_attempt.hpp"

#include <algorithm>

#include "plan/edit/ancestry.hpp"
#include "plan/edit/templates.hpp"
#include "plan/judge/conditions.hpp"

namespace jobflow::plan {
namespace {

constexpr std::size_t max_listed_by_id = 32;
constexpr int position_base = 36;

// Positions take a few bytes where thousands of ids would take a hundred kB. But only a stored record can read them.
void shorten_to_positions(const Pass& pass, model::AttemptRecord& attempt) {
  if (attempt.after.size() <= max_listed_by_id || !pass.record.steps_are_stored(pass.in.stored)) return;
  std::vector<model::PlacedRun> placed;
  for (const auto [node, run] : attempt.after) {
    const std::optional<model::StepIndex> step = pass.record.step_of(node);
    if (!step) return;
    placed.push_back({*step, run});
  }
  attempt.after_steps = model::encode_ranges(std::move(placed), position_base);
  attempt.after = {};
}

// No order is traced through an item, so its twin's predecessors become its own.
void add_twin(const model::Record& record, const model::NodeRecord& twin, model::RunRefs& after) {
  after.push_back(run_as_twin(twin));
  std::ranges::copy_if(twin.after, std::back_inserter(after), [&](model::RunRef run) {
    const model::NodeRecord* earlier = record.find(run.node);
    return earlier != nullptr && earlier->current_run() == run;
  });
}

}  // namespace

model::RunRefs predecessors_now(const Pass& pass, const Nodes& nodes, NodeIndex index) {
  const Group& group = nodes.group_of(index);
  model::RunRefs after;
  for (const GroupIndex target : group.targets) {
    if (judge_target(pass, nodes, index, target).holds()) after.push_back(nodes.head_of(target).record->current_run());
  }
  for (const NodeIndex source : sources_of_values(pass, nodes, index)) {
    const model::NodeRecord& node = *nodes[source].record;
    const bool has_results =
        std::ranges::binary_search(group.step->short_form->results_of, node.name) && node.has_run();
    if ((node.run.outputs || has_results) && !node.is_item() && !group.step->finally)
      after.push_back(node.current_run());
  }
  if (group.of && nodes.is_item(index)) add_twin(pass.record, *nodes[*nodes.twin(index)].record, after);
  std::ranges::sort(after);
  after.erase(std::unique(after.begin(), after.end()), after.end());
  return after;
}

std::vector<NodeIndex> sources_of_values(const Pass& pass, const Nodes& nodes, NodeIndex index) {
  const model::StepShortForm& form = *nodes.group_of(index).step->short_form;
  std::vector<NodeIndex> sources;
  for (const std::string& name : form.referenced_steps) {
    const GroupIndex step = *pass.record.step_of(model::node_id(name));
    sources.push_back(std::ranges::binary_search(form.results_of, name) ? nodes.groups()[step].head
                                                                        : nodes.counterpart(index, step));
  }
  return sources;
}

model::AttemptRecord next_attempt(const Pass& pass, const Nodes& nodes, NodeIndex index) {
  const model::NodeRecord& node = *nodes[index].record;
  const model::Step& step = *nodes.group_of(index).step;
  model::AttemptRecord attempt{.item = node.item(),
                               .attempt = node.attempt + 1,
                               .run = node.current_run().run,
                               .retries = node.run.retries,
                               .generation = pass.record.flow().generation,
                               .rerun = node.rerun,
                               .definition = step.definition,
                               .after = node.has_run() ? *node.after : predecessors_now(pass, nodes, index),
                               .template_digest = template_of(pass, step),
                               .outputs = step.short_form->outputs};
  shorten_to_positions(pass, attempt);
  return attempt;
}

void start_without_job(Pass& pass, const Nodes& nodes, NodeIndex index) {
  const model::AttemptRecord attempt = next_attempt(pass, nodes, index);
  pass.record.start_attempt(
      nodes[index].id, attempt,
      attempt.after_steps.empty() ? attempt.after : runs_at_positions(attempt, pass.record.steps()), "");
}

model::RunRefs runs_at_positions(const model::AttemptRecord& attempt, std::span<const model::NodeId> steps) {
  model::RunRefs after;
  if (const auto placed = model::decode_ranges(attempt.after_steps, position_base, steps.size(), 2 * steps.size())) {
    for (const auto [position, run] : *placed) after.push_back({steps[position], run});
  }
  return after;
}

}  // namespace jobflow::plan
