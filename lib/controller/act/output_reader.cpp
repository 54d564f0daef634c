#include "controller/act/output_reader.hpp"

#include "base/log.hpp"
#include "controller/act/job_pods.hpp"

namespace jobflow::controller {
namespace {

constexpr std::size_t page_size = 100;

}  // namespace

void OutputReader::read(std::span<const model::Job* const> jobs) {
  for (const model::Job* job : jobs) {
    if (reading_.contains(job->node)) continue;
    if (context_.wait_until(failing_.until())) return;
    Slot slot = context_.take(context_.shared.lanes.reads);
    if (!slot) return;
    reading_.insert(job->node);
    read_page(std::make_shared<jobs::OutputCollector>(*job), "", std::move(slot));
  }
}

void OutputReader::read_page(const Collector& collector, std::string_view continue_token, Slot slot) {
  const model::Job& job = collector->job();
  std::string target = pods_of_job(context_.flow.meta.ns, job.kind, job.name, "status.phase=Succeeded", page_size);
  if (!continue_token.empty()) target = kube::with_query(std::move(target), "continue", continue_token);
  context_.send({.target = std::move(target)}, std::move(slot),
                [this, collector](const kube::Response& reply, const Slot& held) { on_page(collector, reply, held); });
}

void OutputReader::on_page(const Collector& collector, const kube::Response& reply, const Slot& slot) {
  const model::Job& job = collector->job();
  const json::Document page = object_in(reply);
  if (kube::version_of(page) == 0) {
    log::warning("{}: cannot read the outputs of job {}: {}", context_.name(), job.name, reply.message());
    failing_.failed(context_.now());
  } else {
    failing_.succeeded();
    for (const json::Value& pod : json::items(json::at(page, "items"))) collector->add_pod(pod);
    if (const std::string_view more = metadata_text(page, "continue"); !more.empty())
      return read_page(collector, more, slot);
    results_[job.node] = {job.attempt, collector->result()};
  }
  reading_.erase(job.node);
  context_.wake();
}

}  // namespace jobflow::controller
