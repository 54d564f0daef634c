#include "controller/kinds/child_flows.hpp"

#include <fmt/format.h>

#include "controller/act/full_namespaces.hpp"
#include "controller/act/queue_mover.hpp"
#include "jobs/sub_flow/child_flow.hpp"
#include "store/load_flow.hpp"
#include "validate/strict/check_scripts.hpp"

namespace jobflow::controller {
namespace {

constexpr std::size_t max_live_flows_in_tree = 2000;

bool is_live_child(const model::Job& job) {
  return job.kind == model::JobKind::Flow && !job.ended() && job.presence == model::Presence::Present;
}

bool awaits_new_queue(const model::Flow& parent, const model::Job& child) {
  if (!child.queued) return false;
  const auto step = std::ranges::find(parent.spec.steps, *child.step, &model::Step::name);
  return step != parent.spec.steps.end() && new_queue_of(child, parent, *step);
}

model::Flow load(const jobs::Rendered& child, const jobs::Order& order) {
  return store::load_flow(json::parse(child.body), {order.topology_levels});
}

model::Errors find_chosen_words_in_scripts(const jobs::Order& order) {
  const std::optional<jobs::Rendered> child = jobs::render_with_chosen_words_unsafe(order);
  if (!child) return {};
  model::Flow flow = load(*child, order);
  flow.errors.clear();
  validate::check_scripts(flow);
  return std::move(flow.errors);
}

}  // namespace

void ChildFlows::follow_suspend(std::span<const model::NodeId> changed) {
  for (const model::NodeId node : changed) {
    if (std::ranges::any_of(jobs_.of(node), is_live_child)) to_check_.insert(node);
  }
  std::erase_if(to_check_, [&](model::NodeId node) {
    return std::ranges::all_of(jobs_.of(node), [&](const model::Job& job) { return follow_suspend(job); });
  });
}

bool ChildFlows::follow_suspend(const model::Job& child) {
  const bool wanted = context_.flow.spec.suspend;
  if (!is_live_child(child) || child.is_suspended == wanted) return true;
  // A flow's queue may change only while it is suspended, so QueueMover comes first. The watch then shows the child
  // anew.
  if (!wanted && awaits_new_queue(context_.flow, child)) return true;
  if (busy_.contains(child.node) || context_.wait_until(failing_.until())) return false;
  Slot slot = context_.take(context_.shared.lanes.cancellations);
  if (!slot) return false;
  busy_.insert(child.node);
  context_.send({.method = kube::Method::Patch,
                 .target = flow_resource.object(context_.flow.meta.ns, child.name),
                 .body = jobs::child_hold_patch(child, "suspend", wanted),
                 .content_type = kube::media::json_patch,
                 .accept = kube::media::metadata_only,
                 .still_wanted = context_.while_unchanged()},
                std::move(slot), [this, node = child.node](const kube::Response& reply, const Slot& /*held*/) {
                  busy_.erase(node);
                  // The watch shows the change, and the child is looked at again then.
                  if (reply.ok()) return failing_.succeeded();
                  failing_.failed(context_.now());
                  to_check_.insert(node);
                  context_.wake();
                });
  return true;
}

// A flow may always have one live child, or a full tree could wait for itself.
std::optional<model::Note> ChildFlows::why_full(const plan::Launches& launches) const {
  if (flows_.all().size() < max_live_flows_in_tree) return std::nullopt;
  const bool is_creating =
      std::ranges::count(std::views::values(launches), plan::Launch::State::Creating, &plan::Launch::state) > 0;
  if (!is_creating && std::ranges::none_of(jobs_.all(), is_live_child)) return std::nullopt;
  const auto is_live_in_tree = [&](const CachedFlow& cached) {
    const model::Record* record = cached.records.find_record();
    return cached.flow.root_uid() == context_.flow.root_uid() && (record == nullptr || !record->flow().ended());
  };
  if (std::cmp_less(std::ranges::count_if(std::views::values(flows_.all()), is_live_in_tree), max_live_flows_in_tree))
    return std::nullopt;
  return model::Note{"TreeFull",
                     fmt::format("Waits until fewer than {} flows of its tree are live", max_live_flows_in_tree)};
}

std::optional<model::Note> ChildFlows::check(const jobs::Rendered& child, const jobs::Order& order) const {
  model::Errors errors = load(child, order).errors;
  if (errors.empty()) errors = find_chosen_words_in_scripts(order);
  if (errors.empty()) return std::nullopt;
  return model::Note{"InvalidSubFlow", fmt::format("With the step's parameters, {} is not valid: {}",
                                                   order.step.job.empty() ? order.step.template_name : "its flow.spec",
                                                   model::to_string(errors, max_refusal_bytes))};
}

}  // namespace jobflow::controller
