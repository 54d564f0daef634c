#include "controller/diagnose/result_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "base/text.hpp"
#include "controller/act/job_pods.hpp"

namespace jobflow::controller {
namespace {

constexpr std::size_t page_size = 100;
// The watch of pods may be behind that of jobs.
constexpr Duration wait_for_disruption = std::chrono::seconds(2);
// A node that restarts is back by then.
constexpr Duration wait_for_log = std::chrono::minutes(5);

bool has_rule_on_pods(const model::FlowSpec& spec) {
  return has_rule_on_disruption(spec) || std::ranges::any_of(spec.failure.rules, [](const model::FailureRule& rule) {
           return !rule.exit_codes.empty() || std::ranges::count(rule.reasons, model::failure::oom_killed) > 0;
         });
}

}  // namespace

void ResultReader::read(std::span<const model::Job* const> jobs) {
  for (const model::Job* job : jobs) {
    if (reading_.contains(job->node) || conclude_without_list(*job)) continue;
    if (context_.wait_until(failing_.until())) return;
    Slot slot = context_.take(context_.shared.lanes.reads);
    if (!slot) return;
    reading_[job->node] = {};
    if (job->result) {
      const auto collector = std::make_shared<jobs::OutputCollector>(*job);
      collector->add_only_pod(job->result->messages);
      conclude(collector, slot);
    } else if (job->has_outputs()) {
      read_page(std::make_shared<jobs::OutputCollector>(*job), "", std::move(slot));
    } else {
      read_page(std::make_shared<jobs::FailureCollector>(*job), "", std::move(slot));
    }
  }
}

bool ResultReader::conclude_without_list(const model::Job& job) {
  if (job.result->outputs) {
    report(job, {job.attempt, *job.result->outputs});
  } else if (job.phase == model::JobPhase::Failed && (job.result->failure || job.kind->pod_job_label.empty())) {
    report(job, {job.attempt, job.result->failure.value_or(model::Failure{*job.note})});
  } else {
    return false;
  }
  return true;
}

template <class Collector>
void ResultReader::read_page(const std::shared_ptr<Collector>& collector, std::string_view continue_token, Slot slot) {
  const model::Job& job = collector->job();
  std::string target = pods_of_job(context_.flow.meta.ns, job.kind, job.name,
                                   job.has_outputs() ? "status.phase=Succeeded" : "status.phase=Failed", page_size);
  if (!continue_token.empty()) target = kube::with_query(std::move(target), "continue", continue_token);
  context_.send({.target = std::move(target)}, std::move(slot),
                [this, collector](const kube::Response& reply, const Slot& held) {
                  const json::Document page = object_in(reply);
                  if (kube::version_of(page) == 0) return on_refusal(collector->job(), reply);
                  for (const json::Value& pod : json::items(json::at(page, "items"))) collector->add_pod(pod);
                  const std::string_view more = metadata_text(page, "continue");
                  if (more.empty()) return conclude(collector, held);
                  read_page(collector, more, held);
                });
}

// The log may end in some lines of the command's own, which the runtime has read after the helper's.
void ResultReader::read_log(const std::shared_ptr<jobs::OutputCollector>& collector, const jobs::WantedLog& log,
                            const Slot& slot) {
  constexpr std::size_t spare_lines = 200;
  constexpr std::size_t most_bytes = std::size_t{12} << 20U;
  context_.send(
      {.target = kube::end_of_log(context_.flow.meta.ns, log.pod, log.container, log.lines + spare_lines, most_bytes)},
      slot, [this, collector, pod = log.pod](const kube::Response& reply, const Slot& held) {
        const bool is_lost = reply.not_found() || reply.code == 400;
        if (!reply.ok() && !is_lost) return on_refused_log(collector->job(), pod, reply);
        collector->add_log(is_lost ? "" : reply.body);
        conclude(collector, held);
      });
}

void ResultReader::conclude(const std::shared_ptr<jobs::OutputCollector>& collector, const Slot& slot) {
  if (const std::optional<jobs::WantedLog> log = collector->wanted_log()) return read_log(collector, *log, slot);
  failing_.succeeded();
  const model::Job& job = collector->job();
  auto result = collector->result();
  if (auto* failure = std::get_if<model::Note>(&result))
    return report(job, {job.attempt, model::Failure{std::move(*failure)}});
  report(job, {job.attempt, std::get<model::TextMap>(std::move(result))});
}

void ResultReader::conclude(jobs::FailureCollector collector, bool has_waited) {
  failing_.succeeded();
  const model::Job& job = collector.job();
  if (const jobs::Symptom* disruption = diagnoser_.disruption_of(job)) collector.add_disruption(*disruption);
  if (collector.has_pod() || has_waited || !has_rule_on_disruption(context_.flow.spec))
    return report(job, {job.attempt, collector.result()});
  reading_[job.node] =
      context_.shared.loop.after(wait_for_disruption, [this, collector] { conclude(collector, true); });
}

// A server that is down or busy says nothing about the log, so that never fails the attempt.
void ResultReader::on_refused_log(const model::Job& job, std::string_view pod, const kube::Response& reply) {
  if (reply.code < 400 || reply.code == 429) return on_refusal(job, reply);
  const Instant since = log_refused_since_.try_emplace(job.uid, context_.now()).first->second;
  if (reply.code != 403 && context_.now() < since + wait_for_log) return on_refusal(job, reply);
  const std::string message =
      fmt::format("The outputs of pod {} are in its log, which cannot be read: {}", pod, reply.message());
  report(job, {job.attempt, model::Failure{{std::string(model::failure::output_missing),
                                            shorten(message, jobs::max_symptom_bytes)}}});
}

// The whole flow waits for the cause of a failure, so that is asked for again only if a rule needs it.
void ResultReader::on_refusal(const model::Job& job, const kube::Response& reply) {
  log::warning("{}: cannot read the pods of job {}: {}", context_.name(), job.name, reply.message());
  if (!job.has_outputs() && (reply.code == 403 || !has_rule_on_pods(context_.flow.spec)))
    return report(job, {job.attempt, model::Failure{*job.note}});
  failing_.failed(context_.now());
  reading_.erase(job.node);
  context_.wake();
}

void ResultReader::report(const model::Job& job, plan::Finding finding) {
  findings_[job.node] = std::move(finding);
  log_refused_since_.erase(job.uid);
  reading_.erase(job.node);
  context_.wake();
}

}  // namespace jobflow::controller
