#include "controller/results/result_finder.hpp"

#include "base/log.hpp"
#include "controller/artifacts/sweeper.hpp"
#include "controller/flow_metrics.hpp"
#include "plan/reuse/reuse.hpp"
#include "store/step_result.hpp"

namespace jobflow::controller {
namespace {

using State = plan::Launch::State;

constexpr Duration longest_lookup = std::chrono::seconds(5);

bool may_have_lost_artifacts(const model::Step& step, const plan::Lookup& lookup, model::Time now) {
  return !step.short_form->artifacts.empty() && now - lookup.time > least_keep_for / 2;
}

}  // namespace

bool ResultFinder::needs_job(const model::NodeRecord& node, const model::Step& step, const Key& key,
                             const Reuse& reuse) {
  if (!plan::may_reuse(context_.flow, step, node)) return true;
  const model::Attempt attempt = node.attempt + 1;
  const plan::Launch* launch = launches_.find(node.id, attempt);
  const std::shared_ptr<const plan::Lookup> lookup = launch != nullptr ? launch->lookup : nullptr;
  if (!lookup) {
    look_up(node.id, attempt, key);
  } else if (!lookup->found) {
    return true;
  } else if (lookup->found->key != key() || may_have_lost_artifacts(step, *lookup, context_.shared.now())) {
    // A template or a target may have changed while the answer was on its way.
    launches_.erase(node.id);
    context_.wake();
  } else if (plan::serves(*lookup->found, step, context_.shared.now()) && reuse(*lookup->found)) {
    flow_metrics::count_lookup(context_.flow.meta.ns, true);
    launches_.erase(node.id);
    context_.wake();
  } else {
    note_answer(node.id, attempt, std::nullopt);
  }
  return false;
}

void ResultFinder::look_up(model::NodeId node, model::Attempt attempt, const Key& key) {
  Slot slot = context_.take(context_.shared.lanes.reads);
  if (!slot) return;
  const std::string name = key();
  if (name.empty()) return note_answer(node, attempt, std::nullopt);
  launches_.enter(node, attempt, State::LookingUp);
  context_.send({.target = result_resource.object(context_.flow.meta.ns, name), .timeout = longest_lookup},
                std::move(slot), [this, node, attempt](const kube::Response& reply, const Slot& /*held*/) {
                  if (!reply.ok() && reply.code != 404)
                    log::warning("{}: cannot look up a result: {}", context_.name(), reply.message());
                  const plan::Launch* launch = launches_.find(node, attempt);
                  if (launch != nullptr && launch->state == State::LookingUp)
                    note_answer(node, attempt, store::decode_result(object_in(reply)));
                });
}

void ResultFinder::note_answer(model::NodeId node, model::Attempt attempt, std::optional<model::StepResult> found) {
  if (!found) flow_metrics::count_lookup(context_.flow.meta.ns, false);
  launches_.enter(node, attempt, State::Idle).lookup =
      std::make_shared<const plan::Lookup>(plan::Lookup{std::move(found), context_.shared.now()});
  context_.wake();
}

}  // namespace jobflow::controller
