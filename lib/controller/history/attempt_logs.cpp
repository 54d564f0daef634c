#include "controller/history/attempt_logs.hpp"

#include "base/text.hpp"
#include "controller/act/job_pods.hpp"
#include "jobs/pod_status/failure.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;
using json::at;

constexpr std::size_t saved_lines = 200;
constexpr std::size_t saved_bytes = std::size_t{16} << 10U;
// The server cannot cut at the start, so all of the last lines are read, and only their end is kept.
constexpr std::size_t most_read_bytes = std::size_t{8} << 20U;
constexpr std::size_t most_pods_listed = 20;
constexpr std::size_t max_waiting_saves = 100;
constexpr std::size_t max_text_bytes = 1000;
constexpr Duration longest_cancel_delay = 1900ms;
constexpr Duration longest_save = 10s;
constexpr Duration usual_read = 200ms;

// The pod's first container, or the init container that holds it up. Empty if none has begun to run.
std::string_view working_container(const json::Value& pod) {
  const auto containers = json::items(at(pod, "spec", "containers"));
  if (json::text(at(pod, "status", "phase")) != "Pending")
    return containers.empty() ? "" : json::text(at(containers.front(), "name"));
  std::string_view last_running;
  for (const json::Value& init : json::items(at(pod, "status", "initContainerStatuses"))) {
    if (at(init, "state", "running").IsObject()) last_running = json::text(at(init, "name"));
  }
  return last_running;
}

// Takes the container that the failure is put down to, or else the first that has begun to run.
void choose_container(const json::Value& list, const model::JobKind& kind, store::AttemptHistory& attempt) {
  std::optional<jobs::FailedPod> blamed;
  for (const json::Value& pod : json::items(at(list, "items"))) {
    const std::optional<jobs::FailedPod> failed = jobs::read_failed_pod(kind, pod);
    if (failed && !failed->container.empty() && (!blamed || failed->outranks(*blamed))) {
      blamed = failed;
      attempt.container = failed->container;
    } else if (attempt.pod.empty() && !working_container(pod).empty()) {
      attempt.container = working_container(pod);
    } else {
      continue;
    }
    attempt.pod = metadata_text(pod, "name");
  }
}

model::Note why_cancelled(const model::Record& record, const model::NodeRecord& node) {
  if (!record.in_spec(node.id)) return {"Removed", "An edit removed it"};
  if (node.state == model::NodeState::Cancelled) return node.note();
  const std::string& cause =
      node.details.rerun_cause.empty() ? record[node.group].details.rerun_cause : node.details.rerun_cause;
  return {"Rerun", cause.empty() ? "It runs again" : "It runs again because " + cause};
}

}  // namespace

std::vector<plan::Deletion> AttemptLogs::review(const plan::Plan& plan, const LabelOf& label_of) {
  for (const auto& [id, cause] : plan.failures) {
    const model::NodeRecord* node = records_.find(id);
    if (node == nullptr) continue;
    const auto jobs = jobs_.of(id);
    const auto job = std::ranges::find(jobs, node->attempt, &model::Job::attempt);
    add(*node, job != jobs.end() ? &*job : nullptr, cause, label_of);
  }
  bool cancels = false;
  for (const auto& [job, kind] : plan.deletions) {
    if (kind != plan::Deletion::Kind::Cancel) continue;
    cancels = true;
    if (!cancel_by_) cancel_by_ = context_.now() + longest_cancel_delay;
    const model::NodeRecord& node = *records_.find(job->node);
    if (!cancelled_.contains({job->node, job->attempt}))
      add(node, job, node.aborted ? std::optional(node.note()) : std::nullopt, label_of);
  }
  if (!cancels && !plan.awaits_save && !plan.deferred) {
    cancel_by_.reset();
    cancelled_.clear();
  }
  begin_saves();

  std::vector<plan::Deletion> free;
  std::ranges::remove_copy_if(plan.deletions, std::back_inserter(free),
                              [&](const auto& each) { return must_wait(each); });
  return free;
}

void AttemptLogs::add(const model::NodeRecord& node, const model::Job* job, std::optional<model::Note> failure,
                      const LabelOf& label_of) {
  if (node.cancelling) cancelled_.emplace(node.id, node.attempt);
  if (saves_.size() >= max_waiting_saves || !history_.takes_entries(context_.flow.meta.ns)) return;
  const model::Record& record = *records_.find_record();
  model::Note cause = failure ? *failure : why_cancelled(record, node);
  cause.message = shorten(cause.message, max_text_bytes);
  const bool may_have_pods = job != nullptr && !job->kind->pod_job_label.empty() && !job->in_queue;
  saves_.push_back(std::make_shared<Save>(
      Save{.attempt = {.step = record[node.group].name,
                       .item = node.is_item() ? shorten(label_of(node.id), max_text_bytes) : "",
                       .node = node.id,
                       .attempt = node.attempt,
                       .job = node.job,
                       .was_cancelled = !failure,
                       .cause = std::move(cause),
                       .start_time = job != nullptr ? std::optional(job->created) : std::nullopt},
           .time = context_.shared.now(),
           .kind = may_have_pods ? std::optional(job->kind) : std::nullopt,
           .deadline = context_.now() + longest_save,
           .hold = history_.hold_deletion(context_.key())}));
}

bool AttemptLogs::must_wait(const plan::Deletion& deletion) const {
  const auto save = std::ranges::find_if(saves_, [&](const SavePtr& each) {
    return each->attempt.node == deletion.job->node && each->attempt.attempt == deletion.job->attempt;
  });
  if (save == saves_.end()) return false;
  return context_.wait_until(deletion.kind == plan::Deletion::Kind::Cancel ? *cancel_by_ : (*save)->deadline);
}

void AttemptLogs::begin_saves() {
  for (const SavePtr& save : std::vector(saves_.begin(), saves_.end())) {
    if (!save->kind || !context_.wait_until(save->deadline)) {
      finish(save);
    } else if (!save->slot) {
      save->slot = context_.take(context_.shared.lanes.logs);
      if (save->slot) find_pod(save, "");
    } else if (save->slow_at && !context_.wait_until(*save->slow_at)) {
      Slot slow = context_.take(context_.shared.lanes.slow_logs);
      if (!slow) continue;
      save->slot = std::move(slow);
      save->slow_at.reset();
    }
  }
}

void AttemptLogs::find_pod(const SavePtr& save, std::string_view field_selector) {
  const auto on_list = [this, weak = std::weak_ptr(save), of_all = field_selector.empty()](const kube::Response& reply,
                                                                                           const Slot& /*held*/) {
    const SavePtr asked = weak.lock();
    if (!asked) return;
    const json::Document list = object_in(reply);
    choose_container(list, *asked->kind, asked->attempt);
    // In a job of many pods, the one that failed may be beyond the first page.
    if (of_all && !metadata_text(list, "continue").empty()) return find_pod(asked, "status.phase=Failed");
    if (asked->attempt.pod.empty()) return finish(asked);
    read_log(asked);
  };
  context_.send(
      {.target = pods_of_job(context_.flow.meta.ns, *save->kind, save->attempt.job, field_selector, most_pods_listed),
       .timeout = longest_save},
      save->slot, on_list);
}

void AttemptLogs::read_log(const SavePtr& save) {
  save->slow_at = context_.now() + usual_read;
  context_.wake(usual_read);
  store::AttemptHistory& attempt = save->attempt;
  save->stream = context_.shared.api.stream(
      {.target = kube::end_of_log(context_.flow.meta.ns, attempt.pod, attempt.container, saved_lines, most_read_bytes),
       .timeout = longest_save},
      {.chunk =
           [&attempt](std::string_view bytes) {
             attempt.log += bytes.substr(bytes.size() - std::min(bytes.size(), saved_bytes));
             attempt.log.erase(0, attempt.log.size() - std::min(attempt.log.size(), saved_bytes));
           },
       .ended = [this, weak = std::weak_ptr(save)](const kube::Response& /*reply*/) { finish(weak.lock()); }});
}

void AttemptLogs::finish(const SavePtr& save) {
  if (save->attempt.log.empty()) save->attempt.pod = save->attempt.container = "";
  const model::Flow& flow = context_.flow;
  history_.save(flow.meta.ns, {flow.meta.name, flow.meta.uid, flow.root_uid(), save->time, save->attempt});
  saves_.remove(save);
  context_.wake();
}

}  // namespace jobflow::controller
