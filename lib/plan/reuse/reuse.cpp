#include "plan/reuse/reuse.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.hpp"
#include "model/pipeline/artifacts.hpp"

namespace jobflow::plan {

namespace {

// A ConfigMap cannot be pinned, so after any change nobody knows which version the pods have read.
bool has_same_config_maps(const Pass& pass, const model::Job& job) {
  const model::ConfigMapVersions* today = pass.in.config_maps != nullptr ? pass.in.config_maps->versions : nullptr;
  return std::ranges::all_of(job.started->config_maps, [&](const auto& entry) {
    const auto& [name, version] = entry;
    return today != nullptr && version == (today->contains(name) ? today->at(name).version : "");
  });
}

}  // namespace

bool asks_store(const Pass& pass, const model::Step& step, const model::NodeRecord& node) {
  const Launch* launch = pass.launch(node);
  return may_reuse(pass.in.flow, step, node) && (launch == nullptr || !launch->lookup || launch->lookup->found);
}

bool serves(const model::StepResult& result, const model::Step& step, model::Time now) {
  const model::Products products(result.outputs);
  return now - result.time <= step.cache_max_age &&
         std::ranges::equal(std::views::keys(products.values), step.short_form->outputs) &&
         std::ranges::equal(std::views::keys(products.artifacts), std::views::keys(step.short_form->artifacts));
}

// The job tells an attempt that ran from one that reused a result under the same number, and was lost in a crash.
// The claim tells it from one whose files are gone.
std::string latest_attempt_name(const model::Flow& flow, const model::NodeRecord& node) {
  return fmt::format("{}/{}/{}/{}/{}", flow.meta.uid, node.id, node.attempt, node.job, *flow.meta.workspace_uid);
}

void record_success(Pass& pass, const model::Job& job, const model::TextMap& outputs) {
  const model::Time time = job.changed.value_or(pass.in.now);
  const std::string key = job.started ? *job.started->result_key : "";
  // What an outdated run has read may have changed under it.
  const bool is_reusable = !key.empty() && !pass.record[job.node].run.outdated && has_same_config_maps(pass, job);
  pass.record.succeed(job.node, time, model::Outputs(outputs), is_reusable ? key : "");
  if (!is_reusable) return;
  const auto step = std::ranges::find(pass.spec().steps, *job.step, &model::Step::name);
  if (step == pass.spec().steps.end() || time + step->cache_max_age <= pass.in.now || !step->has_cache()) return;
  pass.out.results.push_back({key, outputs, pass.in.flow.meta.name, job.step, time, time + step->cache_max_age,
                              latest_attempt_name(pass.in.flow, pass.record[job.node])});
}

std::string MadeByTargets::of(const Node& node, std::string_view flow_uid) {
  std::vector<const Group*> targets(node.group.targets.begin(), node.group.targets.end());
  // Names give the order and no more, so that a target can be renamed.
  std::ranges::sort(targets, {}, [](const Group* target) -> const std::string& { return target->step->name; });
  std::string text;
  for (const Group* target : targets) text += made_by(*target->head, flow_uid) + '\n';
  if (const Node* twin = node.twin()) text += made_by(*twin, flow_uid) + '\n';
  return text;
}

std::string MadeByTargets::made_by(const Node& target, std::string_view flow_uid) {
  const model::NodeRecord& node = target.record;
  if (node.state == model::NodeState::Succeeded && target.stands_for_items()) {
    if (of_items_.contains(&target.group)) return of_items_[&target.group];
    std::vector<std::string> lines;
    for (const Node& item : target.group.items()) {
      if (item.record.state != model::NodeState::Skipped)
        lines.push_back(fmt::format("{} {}", item.record.item(), made_by(item, flow_uid)));
    }
    std::ranges::sort(lines);
    return of_items_[&target.group] = "items " + hex_digest(fmt::to_string(fmt::join(lines, "\n")));
  }
  if (!node.run.result_key.empty()) return "key " + *node.run.result_key;
  if (!node.run.outputs)
    return fmt::format("run {} {} {} {}", flow_uid, node.id, node.current_run().run, static_cast<int>(node.state));
  std::string text = "outputs";
  for (const auto& [name, value] : *node.run.outputs) text += fmt::format(" {}={}:{}", name, value.size(), value);
  return text;
}

}  // namespace jobflow::plan
