#include "plan/judge/approval.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.hpp"
#include "plan/judge/trace.hpp"

namespace jobflow::plan {
namespace {

// The runs and skips that the approved work would stand on. A target's run stands for all that it came after, but
// under `strategy: Any` it can outlast a step whose outputs this one takes.
model::RunRefs runs_to_approve(const Pass& pass, const Group& group) {
  model::RunRefs runs;
  for (const Group* target : group.targets) runs.push_back(target->record().current_run());
  for (const Group* source : group.sources) {
    const model::RunRef run = source->record().current_run();
    const bool is_first = run.run == 1 || run.run == 0;
    if (!is_first && !group.step->finally && !descends_from(pass.record, runs, run)) runs.push_back(run);
  }
  std::ranges::sort(runs);
  return runs;
}

// A stored format: a change would void the approvals that have been given.
std::string token_of(const Pass& pass, const Counters& counters, const Group& group,
                     model::TemplateDigest template_digest) {
  const model::Step& step = *group.step;
  std::string work = fmt::format("{}/{}/{}/{}/{}/{}", pass.in.flow.meta.uid, step.name, step.definition.shown(),
                                 template_digest, group.record().rerun, step.finally ? counters.digest_of_runs() : 0);
  for (const auto [node, run] : runs_to_approve(pass, group)) work += fmt::format("/{}:{}", node, run);
  // A `finally` step that has to run again asks again, even if the work that reopened the flow has since been removed.
  if (const std::uint32_t reopenings = pass.record.flow().reopenings; step.finally && reopenings != 0)
    work += fmt::format("/*{}", reopenings);
  if (step.for_each) work += "/" + step.for_each->list_digest;
  return digest(work, model::approval_token_length);
}

// A retry goes by the approval of its run, unless it would be made from another version of the template.
bool has_started(const Counters& counters, const Group& group) {
  if (group.size() > 0) return counters.items(group).unstarted == 0;
  return group.record().has_run() && group.record().run.made_from.newer == 0;
}

}  // namespace

std::string missing_approval(const Pass& pass, const Counters& counters, const Group& group) {
  if (!group.step->needs_approval || has_started(counters, group)) return {};
  const model::ApprovalTokens& approved = *pass.in.flow.meta.approved;
  // The controller notes on a step that fans out which version of the template its items are pinned to.
  const model::TemplateDigest pinned = group.fans_out ? group.record().run.made_from.digest : 0;
  if (pinned != 0 && pass.spec().template_policy == model::TemplatePolicy::Pin &&
      approved.contains(
          token_of(pass, counters, group, pinned + model::config_map_part(pass.template_of(*group.step)))))
    return {};
  std::string token = token_of(pass, counters, group, pass.template_of(*group.step));
  return approved.contains(token) ? "" : token;
}

}  // namespace jobflow::plan
