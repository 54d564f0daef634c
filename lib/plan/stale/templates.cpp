#include "plan/stale/templates.hpp"

#include "plan/observe/attempts.hpp"

namespace jobflow::plan {
namespace {

model::TemplateDigest with_gaps_filled(model::TemplateDigest digest, model::TemplateDigest other) {
  return model::template_part(model::template_part(digest) != 0 ? digest : other) +
         model::config_map_part(model::config_map_part(digest) != 0 ? digest : other);
}

void compare(Pass& pass, const model::NodeRecord& node, const model::Step& step) {
  using Part = model::Definition::Part;
  const model::TemplateDigest known = node.has_run() && !node.has_fanned_out() ? pass.template_of(step) : 0;
  const auto is_same = [&](Part part) { return node.run.definition[part] == step.definition[part]; };
  // A run of another template is stale anyway.
  if (known == 0 || !is_same(Part::Template) || !is_same(Part::Job)) return;

  // A run that was recorded without a source is taken to have used today's.
  model::TemplateUse use = node.run.made_from;
  use.digest = with_gaps_filled(use.digest, known);
  if (use.newer != 0) use.newer = with_gaps_filled(use.newer, use.digest);
  if (model::config_map_part(use.digest) != model::config_map_part(node.run.made_from.digest)) {
    pass.record.set_template_use(node.id, use);
  } else if (use != node.run.made_from) {
    pass.record.assume_template(node.id, use.digest);
  }
  // A source that is deleted changes nothing.
  const model::TemplateDigest today = with_gaps_filled(known, use.newer != 0 ? use.newer : use.digest);
  const model::TemplateDigest newer = today == use.digest ? 0 : today;
  if (newer == use.newer) return;
  pass.record.set_template_use(node.id, {use.digest, newer});
  if (pass.spec().template_policy == model::TemplatePolicy::Follow || reran_just_before_template(pass, node)) {
    pass.record.change_flow().recheck = true;
  }
}

}  // namespace

void compare_all_templates(Pass& pass) {
  StepLookup steps(pass.spec());
  for (const model::NodeRecord& node : pass.record.nodes()) {
    if (const model::Step* step = node.has_run() ? steps.find(node.group) : nullptr) compare(pass, node, *step);
  }
}

void compare_templates(Pass& pass, std::span<const model::NodeId> nodes) {
  for (const model::NodeId id : nodes) {
    if (const auto step = pass.record.step_of(id)) compare(pass, pass.record[id], pass.spec().steps[*step]);
  }
}

bool is_behind_template(const Pass& pass, const model::NodeRecord& node) {
  if (pass.spec().template_policy != model::TemplatePolicy::Follow || node.run.made_from.newer == 0) return false;
  // A child flow that has ended has given its parent a result. Only the parent's next edit may reopen it.
  return !pass.in.flow.is_child() || !pass.record.flow().ended() || pass.is_edited();
}

bool reran_just_before_template(const Pass& pass, const model::NodeRecord& node) {
  const bool just_now = node.rerun_at != model::Time() && pass.in.now >= node.rerun_at &&
                        pass.in.now <= node.rerun_at + template_apply_window;
  return pass.spec().template_policy == model::TemplatePolicy::Pin && just_now && node.run.made_from.newer != 0;
}

}  // namespace jobflow::plan
