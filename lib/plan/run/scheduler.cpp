// Finds the nodes that something has happened to, and visits them until nothing more follows.
#include "plan/run/scheduler.hpp"

#include "plan/policy/phase.hpp"
#include "plan/policy/retry.hpp"
#include "plan/policy/timeouts.hpp"
#include "plan/run/child_flows.hpp"

namespace jobflow::plan {
namespace {

using model::NodeState;

constexpr std::size_t work_of_opening_an_item = 3000;

bool has_begun(const Pass& pass, const model::NodeRecord& node) {
  if (node.state == NodeState::FannedOut) return node.run.was_running;
  const model::Job* job = pass.latest_job(node);
  return (node.has_run() && node.state != NodeState::Live) ||
         (job != nullptr && job->phase == model::JobPhase::Running);
}

// A suspended flow deletes no job to cancel it, so one that ends by itself would hold up its node and the flow's end.
void release_ended_job(Pass& pass, const model::NodeRecord& node) {
  const model::Job* job = node.cancelling ? pass.latest_job(node) : nullptr;
  if (job == nullptr || !job->ended() || job->presence == model::Presence::Deleting) return;
  if (pass.may_cancel(node) && !has_stopped_in_place(*job)) return;
  pass.record.finish_cancelling(node.id, false);
}

// A halt only ever comes here. If its ground has gone, the first phase has to lift it, with all that it has skipped.
void update_halt(Pass& pass, const Counters& counters) {
  const model::SkipCause ground = grounds_for_halts(pass, counters).policy();
  if (pass.record.flow().halt > ground) {
    pass.record.change_flow().recheck = true;
  } else {
    pass.record.set_halt(ground);
  }
}

}  // namespace

Scheduler::Scheduler(Pass& pass, std::shared_ptr<Nodes> nodes) : nodes_(std::move(nodes)), counters_(pass, *nodes_) {
  pass.record.take_changed();
  update_halt(pass, counters_);
  halts_ = present_halts(pass);
  take_in_all(pass);
}

bool Scheduler::run(Pass& pass, std::span<const model::NodeId> changed) {
  for (const model::NodeId id : changed) take_in(pass, id);
  for (auto timer = timers_.first(); timer && timer->first <= pass.in.now; timer = timers_.first())
    take_in(pass, timer->second);
  for (const Node* node : std::exchange(postponed_, {})) to_visit_.insert(*node);
  take_in_approvals(pass);
  take_in_record(pass);

  // The flow times out at most once, and each other round opens items, until the pass has worked enough.
  for (bool again = true; again;) {
    pass.out.probes.clear();
    settle(pass);
    if (is_outgrown_ || pass.record.flow().recheck) return false;
    update_phase(pass, counters_, begun_);
    list_probes(pass);
    const Group* in_turn = ready_.backlog_in_turn(pass);
    again = time_out_flow(pass, counters_.totals()) || (in_turn != nullptr && open_backlog(pass, *in_turn));
  }

  ready_.select(pass);
  cleanup_.select(pass);
  pass.out.live_jobs = counters_.totals().occupied;
  if (const auto timer = timers_.first()) pass.is_due(timer->first);
  return true;
}

void Scheduler::take_in(Pass& pass, model::NodeId id) {
  if (const Node* node = nodes_->find(id)) return take_in(pass, *node);
  timers_.clear(id);
  const model::NodeRecord* node = pass.record.find(id);
  if (node == nullptr || node->weight() == 0) return;
  // Another process has made a job for an item of a backlog.
  if (pass.record.in_spec(id)) {
    is_outgrown_ = true;
    return;
  }
  if (node->state == NodeState::Live && pass.may_cancel(*node)) pass.record.reset(id);
  review_job(pass, *node);
  counters_.recount_removed(pass, *node);
  if (const Node* head = nodes_->find(node->group)) recount(pass, *head);
}

void Scheduler::take_in(Pass& pass, const Node& node) {
  review_job(pass, node.record);
  if (!node.is_item()) queue_step(node.group);
  recount(pass, node);
}

// For a new scheduler or a new halt. Neither changes what the counters hold.
void Scheduler::take_in_all(Pass& pass) {
  std::size_t items = 0;
  for (const Group* group : nodes_->ordered()) {
    for (const Node& item : group->items()) {
      review_job(pass, item.record);
      to_visit_.insert(item);
    }
    review_job(pass, group->record());
    queue_step(*group);
    items += group->item_nodes.size();
  }
  if (pass.record.size() == nodes_->groups().size() + items) return;
  for (const model::NodeRecord& node : pass.record.nodes()) {
    if (nodes_->find(node.id) == nullptr) take_in(pass, node.id);
  }
}

// Taking a node in changes it at most twice, so this ends.
void Scheduler::take_in_record(Pass& pass) {
  for (auto changed = pass.record.take_changed(); !changed.empty(); changed = pass.record.take_changed()) {
    for (const model::NodeId id : changed) take_in(pass, id);
  }
}

// The annotation is no part of the spec, so it changes within a generation. So does a template that a token covers.
void Scheduler::take_in_approvals(const Pass& pass) {
  if (std::exchange(approved_, pass.in.flow.meta.approved) == approved_ && !pass.in.templates_changed) return;
  for (const Group& group : nodes_->groups()) {
    if (group.step->needs_approval) queue_step(group);
  }
}

void Scheduler::take_in_totals(Pass& pass) {
  update_halt(pass, counters_);
  if (std::exchange(halts_, present_halts(pass)) != halts_) {
    take_in_all(pass);
    take_in_record(pass);
  }
  if (std::exchange(finally_may_start_, counters_.totals().finally_may_start()) == finally_may_start_) return;
  const auto is_finally = [](const Group* group) { return group->step->finally; };
  for (const Group* group : nodes_->ordered() | std::views::reverse | std::views::take_while(is_finally))
    queue_step(*group);
}

// At once, or an earlier success would cancel the jobs that this failure lets finish.
void Scheduler::halt_for_failed_items(Pass& pass) {
  stop_reopened_nodes(pass);
  take_in_record(pass);
  if (grounds_for_halts(pass, counters_).failure) take_in_totals(pass);
}

void Scheduler::review_job(Pass& pass, const model::NodeRecord& node) {
  timers_.clear(node.id);
  release_ended_job(pass, node);
  begun_ = begun_ || has_begun(pass, node);
  if (const auto time = cleanup_.review(pass, node)) timers_.set(node.id, *time);
}

// Also queues the node, and all to whom its change can matter.
void Scheduler::recount(Pass& pass, const Node& node) {
  const bool visible = counters_.recount(pass, node);
  const Group& group = node.group;
  to_visit_.insert(node);
  if (node.is_item()) {
    if (visible) queue_twins(node);
    return recount(pass, *group.head);
  }
  if (visible) {
    for (const Group* twins : group.twins) queue_step(*twins);
  }
  // A probe sees more of its target than the counters do.
  if (visible || group.server) {
    for (const Group* dependent : group.dependents) queue_step(*dependent);
  }
  for (const Group* reader : group.list_readers)
    is_outgrown_ = is_outgrown_ || reader->has_sources != has_sources(pass.record, *reader->step->for_each);
}

void Scheduler::queue_step(const Group& group) {
  if (group.fans_out) gates_[group.index].is_current = false;
  to_visit_.insert(*group.head);
}

void Scheduler::queue_twins(const Node& item) {
  for (const Group* twins : item.group.twins) {
    if (!item.is_backlog()) {
      to_visit_.insert(twins->item_at(item.position));
    } else {
      for (const Node& twin : twins->items()) to_visit_.insert(twin);
    }
  }
}

// A visit changes a node a few times at most, and a halt changes at most three times. Skips can bring one about, by
// meeting the successPolicy.
void Scheduler::settle(Pass& pass) {
  for (take_in_totals(pass); !to_visit_.empty(); take_in_totals(pass)) {
    while (!to_visit_.empty()) {
      if (is_outgrown_) return;
      visit(pass, to_visit_.take_first());
      take_in_record(pass);
    }
  }
}

// Returns false, and asks for another pass, if this one has worked enough.
bool Scheduler::open_backlog(Pass& pass, const Group& group) {
  if (pass.has_worked_enough()) {
    pass.go_on_later();
    return false;
  }
  for (const Node* node : nodes_->open_items(pass.record, group)) {
    pass.work += work_of_opening_an_item;
    recount(pass, *node);
  }
  return true;
}

void Scheduler::list_probes(const Pass& pass) const {
  for (const model::StepIndex step : probing_) {
    const Group& group = nodes_->groups()[step];
    for (const Group* target : group.targets)
      std::ranges::copy(wanted_probes(pass, group, *target), std::back_inserter(pass.out.probes));
  }
}

}  // namespace jobflow::plan
