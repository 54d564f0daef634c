#include "plan/run/approval.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/digest.hpp"
#include "plan/edit/templates.hpp"

namespace jobflow::plan {
namespace {

// A stored format: a change would void the approvals that have been given.
std::string token_of(const Pass& pass, const Nodes& nodes, const Counters& counters, NodeIndex index) {
  const Group& group = nodes.group_of(index);
  const model::Step& step = *group.step;
  const bool follows = pass.spec().template_policy == model::TemplatePolicy::Follow;
  std::string work = fmt::format("{}/{}/{}/{}/{}/{}", pass.in.flow.meta.uid, step.name, step.definition.shown(),
                                 follows ? template_of(pass, step) : 0, nodes[index].record->rerun,
                                 step.finally ? counters.digest_of_runs() : 0);
  model::RunRefs runs;
  for (const GroupIndex target : group.targets) runs.push_back(nodes.head_of(target).record->current_run());
  std::ranges::sort(runs);
  for (const auto [node, run] : runs) work += fmt::format("/{}:{}", node, run);
  if (step.for_each) work += "/" + step.for_each->list_digest;
  return digest(work, model::approval_token_length);
}

}  // namespace

std::string missing_approval(const Pass& pass, const Nodes& nodes, const Counters& counters, NodeIndex index) {
  // A retry goes by the approval of its run.
  const Group& group = nodes.group_of(index);
  const bool has_started = nodes.is_fanned_out(index) && group.size() > 0
                               ? counters.items(nodes[index].group).unstarted == 0
                               : nodes[index].record->has_run();
  if (!group.step->needs_approval || has_started) return {};
  std::string token = token_of(pass, nodes, counters, group.head);
  return pass.in.flow.meta.approved->contains(token) ? "" : token;
}

}  // namespace jobflow::plan
