#include "cli/view/advice.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <map>

#include "cli/render/terminal/words.hpp"

namespace jobflow::cli {
namespace {

using model::StepState;

struct Remedy {
  std::string_view reason;
  std::string_view action;  // {flow} and {step} stand for their names
};

// docs/reference/status.md lists the reasons. Those that pass by themselves have no remedy.
constexpr auto remedies = std::to_array<Remedy>({
    {"WaitingForApproval", "run `kubectl jobflow approve {flow} {step}`, or `kubectl jobflow stop {flow}` to refuse"},
    {"WaitingForProbe", "if this lasts, check that network policies let the operator reach the target's pods"},
    {"WaitingForPreviousJob", "if this lasts, look for finalizers on that job, and for its pods on a lost node"},
    {"ReadingOutputs", "if this lasts, check that the operator may list pods"},
    {"TemplateNotFound", "create the template that it names, or correct the step's `template`"},
    {"KindNotServed", "install the controller of that job kind, or use another"},
    {"KindNotDescribed",
     "ask an administrator to create the JobKind, or to turn that kind on in the chart; the step then starts by "
     "itself"},
    {"KindNotPermitted",
     "ask an administrator to grant the operator the rights that the message names; the step then starts by itself"},
    {"WaitingForLock", "it starts when a holder of its locks ends; `kubectl jobflow get {flow}` lists the holders"},
    {"NestedLock", "take the locks either on the sub-flow's step or on the steps inside it, and not on both"},
    {"InvalidSubFlow", "correct the step's `flow.params`, or the spec or JobFlowTemplate that it runs"},
    {"SubFlowWaits", "a step inside needs attention: see `kubectl jobflow get {flow} {step}`"},
    {"TreeFull", "it starts when other flows of its tree end; a lower `forEach.parallelism` leaves more room"},
    {"CannotConvert", "change the field that the message names, or install Volcano if it asks for that"},
    {"CreateRefused", "remove the cause that the server gives; the step then starts by itself"},
    {"Unschedulable", "ask for less in `container.resources`, loosen the placement in `pod`, or add nodes or quota"},
    {"ImagePullBackOff", "correct the image's name, or add `pod.imagePullSecrets`"},
    {"InvalidImageName", "correct the image's name"},
    {"CreateContainerConfigError", "create the Secret or ConfigMap that it names, or correct the container"},
    {"CrashLoopBackOff", "read `kubectl jobflow logs {flow} {step}`, and change the step"},
    {"FailedCreate", "raise the quota, or make the pods fit the policy that refuses them"},
    {"FailedMount", "create the claim, Secret or ConfigMap that it names, or correct the volume"},
    {"FailedCreatePodSandBox", "have the node's network and container runtime checked"},
    {"Suspended", "if this lasts, check the queue and its quota, or ask for less"},
    {"Aborted", "resume the Volcano Job with `vcctl job resume`, or delete it"},
    {"OOMKilled", "raise the memory in `container.resources`; only what has failed runs again"},
    {"TimedOut", "raise the step's `timeout`, then run `kubectl jobflow retry {flow}`"},
    {"OutputMissing", "make the step write each of its `outputs` to $JOBFLOW_OUTPUTS, and each of its `outputFiles`"},
    {"OutputTooLarge", "pass the value as an artifact"},
    {"TooManyItems", "give each item more of the work, and pass the long list as an artifact"},
    {"ArtifactMissing", "run the step that the message names again, with `kubectl jobflow retry {flow} STEP`"},
    {"ArtifactStoreNotWritable",
     "make room on the claim, or set `pod.securityContext.fsGroup` to a group that may write to it; then run `kubectl "
     "jobflow retry {flow}`"},
    {"ArtifactTransferFailed",
     "check the ArtifactStore's bucket, endpoint and Secret, then run `kubectl jobflow retry {flow}`"},
    {"ArtifactStoreNotFound", "create the ArtifactStore that it names; the step then starts by itself"},
    {"ArtifactStoreNotReady", "remove the cause that the message gives; `kubectl describe artifactstores` tells more"},
    {"ConfigMapNotFound",
     "create the ConfigMap that it names, or mark it as `optional`; the step then starts by itself"},
    {"InvalidValue", "correct the step that gave the value, or how this one uses it"},
});
constexpr std::string_view after_failure = "change the step, or run it again with `kubectl jobflow retry {flow}`";

std::string_view remedy_for(const StepView& step) {
  const bool failed = step.state == StepState::Failed;
  if (step.ended() && !failed) return {};
  // The steps inside tell more.
  if (!step.inner.empty() && (failed || step.note.reason == "SubFlowWaits")) return {};
  for (const std::string& reason : {failed ? step.pod_failure.cause : "", step.note.reason}) {
    const auto* found = std::ranges::find(remedies, reason, &Remedy::reason);
    if (found != remedies.end()) return found->action;
  }
  return failed ? after_failure : "";
}

// A step whose items have failed it goes by the first of them.
const StepView& telling_part(const StepView& step) {
  const auto failed = std::ranges::find(step.items, StepState::Failed, &StepView::state);
  return step.state == StepState::Failed && failed != step.items.end() ? *failed : step;
}

std::string_view remedy_for(const FlowView& flow) {
  if (!flow.managed_by.empty()) return {};
  if (!flow.problems.empty()) return "mend the spec; until then nothing is started, cancelled or timed out";
  if (!flow.observed)
    return "if the operator does not catch up, read `kubectl events --for jobflow/{flow}` and its log";
  if (flow.interruption == model::Outcome::TimedOut) return "raise `spec.timeout` to let it go on";
  const bool is_held = flow.interruption || (flow.suspended && !flow.ended());
  return is_held ? "run `kubectl jobflow resume {flow}` to let it go on" : "";
}

void add_remedies(const std::vector<StepView>& steps, std::map<std::string_view, std::vector<std::string>>& by_action) {
  for (const StepView& step : steps) {
    by_action[remedy_for(telling_part(step))].push_back(step.name);
    add_remedies(step.inner, by_action);
    for (const StepView& item : step.items) add_remedies(item.inner, by_action);
  }
}

std::string filled(std::string_view action, const FlowView& flow, const std::string& step) {
  const std::string path = flow.path + step;
  return fmt::format(fmt::runtime(action), fmt::arg("flow", flow.path.empty() ? flow.name : flow.root),
                     fmt::arg("step", shell_word(path)));
}

}  // namespace

std::string headline(const FlowView& flow) {
  if (!flow.awaited_restore.empty()) return flow.awaited_restore;
  if (!flow.problems.empty()) return flow.problems.front();
  const auto trouble = std::ranges::find_if(flow.steps, [](const StepView& step) {
    return step.state == model::StepState::Failed || step.state == model::StepState::Blocked || step.stuck;
  });
  if (trouble != flow.steps.end() && flow.phase != model::Phase::Succeed)
    return fmt::format("{}: {}: {}", trouble->name, trouble->note.reason, trouble->note.message);
  const auto failing = std::ranges::find_if(flow.steps, [](const StepView& step) { return step.counts.failed > 0; });
  std::vector<std::string> unapproved;
  std::vector<std::string> live;
  for (const StepView& step : flow.steps) {
    if (!step.approval.empty()) unapproved.push_back(step.name);
    if (step.live()) live.push_back(step.name);
  }
  if (failing != flow.steps.end() && unapproved.empty() && !flow.ended())
    return fmt::format("{}: {} failed", failing->name, count_of(failing->counts.failed, "item"));
  return name_list(unapproved.empty() ? live : unapproved, 3);
}

std::string advise_on(const FlowView& flow, const StepView& step) {
  return flow.deleted ? "" : filled(remedy_for(telling_part(step)), flow, step.name);
}

std::vector<Advice> advise(const FlowView& flow) {
  if (flow.deleted) return {};
  if (!flow.awaited_restore.empty()) return {{"", flow.awaited_restore}};
  std::vector<Advice> advice;
  if (const std::string_view action = remedy_for(flow); !action.empty())
    advice.push_back({"", filled(action, flow, "")});
  std::map<std::string_view, std::vector<std::string>> steps_by_action;
  add_remedies(flow.steps, steps_by_action);
  steps_by_action.erase("");
  for (const auto& [action, steps] : steps_by_action)
    advice.push_back({name_list(steps, 2), filled(action, flow, steps.front())});
  return advice;
}

}  // namespace jobflow::cli
