// Lists the pods of jobs that have succeeded, for their outputs. It keeps no pod.
#pragma once

#include <memory>
#include <set>
#include <span>
#include <utility>

#include "controller/flow_context.hpp"
#include "jobs/outputs.hpp"
#include "plan/plan.hpp"

namespace jobflow::controller {

class OutputReader {
 public:
  explicit OutputReader(const FlowContext& context) : context_(context) {}

  // After each pass.
  void read(std::span<const model::Job* const> jobs);
  // For the next pass.
  plan::ReadOutputs take_results() { return std::exchange(results_, {}); }

 private:
  using Collector = std::shared_ptr<jobs::OutputCollector>;

  void read_page(const Collector& collector, std::string_view continue_token, Slot slot);
  void on_page(const Collector& collector, const kube::Response& reply, const Slot& slot);

  const FlowContext& context_;
  std::set<model::NodeId> reading_;
  plan::ReadOutputs results_;
  Backoff failing_;
};

}  // namespace jobflow::controller
