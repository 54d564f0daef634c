#include "plan/run/next_attempt.hpp"

#include <algorithm>

#include "plan/edit/templates.hpp"
#include "plan/run/conditions.hpp"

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

}  // namespace

model::AttemptRecord next_attempt(const Pass& pass, const Nodes& nodes, NodeIndex index) {
  const model::NodeRecord& node = *nodes[index].record;
  const model::Step& step = *nodes.group_of(index).step;
  model::AttemptRecord attempt{.attempt = node.attempt + 1,
                               .run = node.current_run().run,
                               .retries = node.run.retries,
                               .generation = pass.record.flow().generation,
                               .rerun = node.rerun,
                               .definition = *nodes[index].definition,
                               .after = node.after,
                               .template_digest = template_of(pass, step),
                               .outputs = step.short_form->outputs};
  if (!node.has_run()) {
    for (const GroupIndex target : nodes.group_of(index).targets) {
      if (!judge_target(pass, nodes, index, target).holds()) continue;
      attempt.after.push_back(nodes.head_of(target).record->current_run());
    }
    for (const std::string& name : step.short_form->referenced_steps) {
      const model::NodeRecord& source = pass.record[model::node_id(name)];
      if (source.run.outputs && !step.finally) attempt.after.push_back(source.current_run());
    }
    std::ranges::sort(attempt.after);
    attempt.after.erase(std::unique(attempt.after.begin(), attempt.after.end()), attempt.after.end());
  }
  shorten_to_positions(pass, attempt);
  return attempt;
}

model::RunRefs runs_at_positions(const model::AttemptRecord& attempt, std::span<const model::NodeId> steps) {
  model::RunRefs after;
  if (const auto placed = model::decode_ranges(attempt.after_steps, position_base, steps.size(), 2 * steps.size())) {
    for (const auto [position, run] : *placed) after.push_back({steps[position], run});
  }
  return after;
}

}  // namespace jobflow::plan
