// Sends a flow's Events: one for each re-plan, failure, block and cause of a wait.
#pragma once

#include "controller/flow_context.hpp"
#include "controller/save/known_conditions.hpp"
#include "kube/events.hpp"
#include "model/status.hpp"
#include "plan/pass/plan.hpp"

namespace jobflow::controller {

class FlowEvents {
 public:
  FlowEvents(const FlowContext& context, kube::EventRecorder& recorder) : context_(context), recorder_(recorder) {}

  // These five only queue their Events. send() follows once the status that they speak of is stored.
  void note_replan(std::string summary);
  void note_failures(const model::Record& record, const plan::Plan& plan);
  void note_waits(const model::Record& record, const plan::Plan& plan);
  // Call when items of the step start as batch/v1 Jobs. A list of a given size earns one warning.
  void note_fan_out(const std::string& step, std::size_t items);
  void note_condition(const model::Condition& condition, KnownConditions::Change change);
  bool idle() const { return waiting_.empty() && obstacle_.empty(); }
  std::size_t waiting() const { return waiting_.size(); }
  void send(std::size_t count);
  void drop() { waiting_.clear(); }

  // Sends the Event at once, but only once for as long as the same obstacle lasts.
  void report_obstacle(const model::Note& obstacle);
  void clear_obstacle() { obstacle_.clear(); }

 private:
  std::string without_values(const std::string& message, bool may_quote_container = false) const;
  void add(kube::Event event);
  bool is_news(const model::NodeRecord& node);
  void announce(const kube::Event& event);

  const FlowContext& context_;
  kube::EventRecorder& recorder_;
  std::vector<kube::Event> waiting_;
  std::vector<std::size_t> recent_waits_;  // hashed, since a cause such as a crash loop comes and goes
  std::vector<std::pair<std::string, std::size_t>> slow_fan_outs_;  // the steps and sizes that were warned of
  std::string obstacle_;                                            // the reason of the obstacle that was reported last
};

}  // namespace jobflow::controller
