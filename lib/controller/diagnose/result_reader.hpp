// Gets the outputs of jobs that have ended, or the cause of their failure. It lists their pods unless a watch has shown
// that already, and keeps no pod.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "controller/diagnose/diagnoser.hpp"
#include "jobs/pod_status/failure.hpp"
#include "jobs/pod_status/outputs.hpp"

namespace jobflow::controller {

class ResultReader {
 public:
  // Adds to `findings`, and asks for a pass.
  ResultReader(const FlowContext& context, const Diagnoser& diagnoser, plan::Findings& findings)
      : context_(context), diagnoser_(diagnoser), findings_(findings) {}

  // Call after each pass, with the ended jobs that the planner waits to hear about.
  void read(std::span<const model::Job* const> jobs);
  bool idle() const { return reading_.empty() && failing_.until() <= context_.now(); }

 private:
  // Reports the result and returns true if the cached job says all, so that its pods need not be listed.
  bool conclude_without_list(const model::Job& job);
  template <class Collector>
  void read_page(const std::shared_ptr<Collector>& collector, std::string_view continue_token, Slot slot);
  void conclude(const std::shared_ptr<jobs::OutputCollector>& collector, const Slot& slot);
  void conclude(const std::shared_ptr<jobs::FailureCollector>& collector, const Slot& /*slot*/) {
    conclude(*collector, false);
  }
  void conclude(jobs::FailureCollector collector, bool has_waited);
  void read_log(const std::shared_ptr<jobs::OutputCollector>& collector, const jobs::WantedLog& log, const Slot& slot);
  void on_refused_log(const model::Job& job, std::string_view pod, const kube::Response& reply);
  void on_refusal(const model::Job& job, const kube::Response& reply);
  void report(const model::Job& job, plan::Finding finding);

  const FlowContext& context_;
  const Diagnoser& diagnoser_;
  plan::Findings& findings_;
  std::map<model::NodeId, Pending> reading_;
  std::map<std::string, Instant> log_refused_since_;  // by the job's UID
  Backoff failing_;
};

}  // namespace jobflow::controller
