#include "controller/locks/flow_locks.hpp"

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "jobs/lock_claim.hpp"

namespace jobflow::controller {
namespace {

using State = plan::Launch::State;

// Keeps the walks of a long line to a small part of the operator's time.
constexpr Duration sweep_pause_per_waiter = std::chrono::microseconds(50);

// A flow whose status cannot be stored must not keep a lock from the others.
constexpr Duration longest_unsaved_turn = std::chrono::seconds(20);

bool waits_in_line(const plan::Launch* launch) {
  return launch != nullptr && (launch->state == State::AskingLock || launch->state == State::AwaitingLock);
}

std::string wait_key(std::string_view step) {
  return fmt::format("{}{}", model::extension::lock_wait, step);
}

std::string intent_key(model::NodeId node) {
  return fmt::format("{}{}", model::extension::lock_intent, node);
}

// Calls `visit` with the rest of the name, and the value, of each extension that starts so.
template <class Visit>
void for_each_extension(const model::Record& record, std::string_view start, const Visit& visit) {
  const model::Sparse<model::TextMap> all = record.flow().extensions;
  for (const auto& [name, value] : *all) {
    if (name.starts_with(start)) visit(name.substr(start.size()), value);
  }
}

}  // namespace

bool rejoin_locks(Locks& locks, const FlowKey& flow, const model::Record& record) {
  if (!model::recorded_kinds(record.flow()).empty()) locks.await_jobs_of(flow);
  bool has_waited = false;
  for_each_extension(record, model::extension::lock_wait, [&](const auto&, const auto&) { has_waited = true; });
  for_each_extension(record, model::extension::lock_intent, [&](const std::string& node, const std::string& claim) {
    locks.ask({.flow = flow,
               .node = parse_integer<model::NodeId>(node).value_or(0),
               .claim = jobs::decode_lock_claim(claim),
               .may_have_job = true},
              {});
  });
  return has_waited;
}

FlowLocks::FlowLocks(const FlowContext& context, Locks& locks, RecordStore& records, LaunchTable& launches)
    : context_(context), locks_(locks), records_(records), launches_(launches) {}

FlowLocks::~FlowLocks() {
  locks_.take_news(context_.key());
  for (const auto& [node, entry] : entries_)
    locks_.leave(context_.key(), entry.holder, entry.may_have_job || launches_.is_creating(node));
}

void FlowLocks::keep_places_in_line() {
  for_each_extension(
      records_.record(), model::extension::lock_wait, [&](const std::string& step, const std::string& time) {
        stored_waits_[step] = model::Time(model::Duration(parse_integer<std::uint64_t>(time).value_or(0)));
      });
}

void FlowLocks::take_over_record() {
  keep_places_in_line();
  locks_.note_listed(context_.key());
  for (Entry& entry : std::views::values(entries_)) entry.intent.reset();
  const model::Record& record = records_.record();
  for_each_extension(record, model::extension::lock_intent, [&](const std::string& id, const std::string& claim) {
    const model::NodeId node = parse_integer<model::NodeId>(id).value_or(0);
    if (entries_.contains(node)) return;
    const model::NodeRecord* recorded = record.find(node);
    entries_[node] = {jobs::decode_lock_claim(claim).holder, "", recorded != nullptr ? recorded->attempt + 1 : 1, 0,
                      true};
    ++waiters_[""];
    to_review_.insert(node);
  });
}

void FlowLocks::take_in_news(bool spec_changed) {
  if (!std::exchange(has_taken_over_, true)) take_over_record();
  for (const model::NodeId node : locks_.take_news(context_.key())) {
    const auto entry = entries_.find(node);
    const LockWaiter* waiter = entry != entries_.end() ? locks_.find(context_.key(), entry->second.holder) : nullptr;
    if (waiter != nullptr) show(node, entry->second, *waiter);
  }
  if (!spec_changed && !records_.record().flow().ended()) return;
  // Each asks again if it still wants to start, perhaps for other locks.
  if (!entries_.empty()) keep_places_in_line();
  for (const auto& [node, entry] : entries_) {
    if (waits_in_line(launches_.find(node, entry.attempt))) launches_.erase(node);
    to_review_.insert(node);
  }
}

void FlowLocks::step_aside() {
  if (!has_taken_over_) locks_.leave_all(context_.key());
  for (auto& [node, entry] : entries_) {
    if (launches_.is_creating(node)) continue;
    locks_.leave(context_.key(), entry.holder, entry.may_have_job);
    if (waits_in_line(launches_.find(node, entry.attempt))) launches_.erase(node);
    to_review_.insert(node);
  }
}

void FlowLocks::show(model::NodeId node, const Entry& entry, const LockWaiter& waiter) {
  if (waiter.has_turn) to_review_.insert(node);
  if (!waits_in_line(launches_.find(node, entry.attempt))) return;
  // One that only takes its old place again gives up its slot at once, so that the flow's others can take theirs.
  const bool is_asking = waiter.message.empty() && !stored_waits_.contains(entry.step);
  const State state = waiter.has_turn ? State::Idle : is_asking ? State::AskingLock : State::AwaitingLock;
  plan::Launch& launch = launches_.enter(node, entry.attempt, state);
  launch.cause = model::Sparse(model::Note{std::string(model::waiting::for_lock), waiter.message});
  if (state == State::AwaitingLock) launch.refused_since = {};
}

FlowLocks::Answer FlowLocks::ask(const model::NodeRecord& node, model::LockClaim claim) {
  model::Record& record = records_.record();
  const std::string& step = record[node.group].name;
  const auto stored = stored_waits_.find(step);
  const model::Time since = stored != stored_waits_.end() ? stored->second : context_.shared.now();
  // A flow that was restored from a backup has another UID than its record names.
  if (entries_.contains(node.id) && entries_.at(node.id).holder != claim.holder) leave(node.id);
  const auto [found, is_new] = entries_.try_emplace(node.id, Entry{claim.holder, step});
  Entry& entry = found->second;
  entry.attempt = node.attempt + 1;
  if (is_new && ++waiters_[step] == 1)
    record.set_extension(wait_key(step), std::to_string(since.time_since_epoch().count()));

  // After an edit of its locks, a create that seemed lost may still land with the old ones.
  const LockWaiter* before = entry.may_have_job ? locks_.find(context_.key(), entry.holder) : nullptr;
  if (before != nullptr && before->claim.limits != claim.limits) locks_.leave(context_.key(), entry.holder, true);
  const LockWaiter& waiter = locks_.ask({context_.key(), node.id, std::move(claim)}, since);
  if (!waiter.has_turn) {
    launches_.enter(node.id, entry.attempt, State::AwaitingLock);
    show(node.id, entry, waiter);
    entry.intent.reset();
    context_.wake();
    return Answer::Waits;
  }
  if (!entry.intent) {
    record.set_extension(intent_key(node.id), jobs::encode_lock_claim(waiter.claim));
    entry.intent = record.revision();
  }
  to_review_.insert(node.id);
  return *entry.intent <= records_.stored() ? Answer::Taken : Answer::AwaitsSave;
}

void FlowLocks::note_lost_create(model::NodeId node) {
  if (const auto entry = entries_.find(node); entry != entries_.end()) entry->second.may_have_job = true;
}

bool FlowLocks::still_asks(model::NodeId node, const Entry& entry, const plan::Plan& plan) const {
  if (launches_.is_creating(node)) return true;
  const model::NodeRecord* recorded = records_.find(node);
  if (recorded == nullptr || recorded->attempt >= entry.attempt) return false;
  const plan::Launch* launch = launches_.find(node, entry.attempt);
  if (launch != nullptr && launch->state != State::Idle)
    return waits_in_line(launch) || launch->state == State::LookingUp || launch->state == State::AwaitingPods;
  // A plan that names only some of its starts may name this one next time.
  return plan.deferred || plan.more_starts || plan.awaits_save ||
         std::ranges::count(plan.starts, node, &plan::Start::node) > 0;
}

// A step that is skipped while it waits would otherwise keep a free lock from those behind it.
void FlowLocks::drop_skipped() {
  if (entries_.empty() || records_.record().revision() == swept_at_ || context_.wait_until(next_sweep_)) return;
  swept_at_ = records_.record().revision();
  next_sweep_ = context_.now() + entries_.size() * sweep_pause_per_waiter;
  for (const auto& [node, entry] : entries_) {
    const model::NodeRecord* recorded = records_.find(node);
    if (!waits_in_line(launches_.find(node, entry.attempt)) || (recorded != nullptr && !recorded->finished())) continue;
    launches_.erase(node);
    to_review_.insert(node);
  }
}

void FlowLocks::give_up_unsaved_turns(const plan::Plan& plan) {
  const bool awaits_save = std::ranges::any_of(to_review_, [&](model::NodeId node) {
    return !launches_.is_creating(node) && (plan.awaits_save || entries_.at(node).intent > records_.stored());
  });
  if (!awaits_save) return unsaved_.reset();
  if (!unsaved_ || unsaved_->stored != records_.stored())
    unsaved_ = {records_.stored(), context_.now() + longest_unsaved_turn};
  if (context_.wait_until(unsaved_->deadline)) return;
  unsaved_.reset();
  stored_waits_.clear();
  step_aside();
  context_.wake();
}

void FlowLocks::free_ended(const model::JobTable& jobs, std::span<const model::NodeId> changed) {
  for (const model::NodeId id : changed) {
    const model::NodeRecord* node = records_.find(id);
    if (node == nullptr || node->state == model::NodeState::Live || node->cancelling) continue;
    for (const model::Job& job : jobs.of(id)) {
      if (!job.locks || job.shows_its_end() || job.attempt > node->attempt) continue;
      model::Job ended = job;
      ended.phase = model::JobPhase::Succeeded;
      locks_.note_job(context_.key(), ended);
    }
  }
}

void FlowLocks::review(const plan::Plan& plan) {
  drop_skipped();
  for (const model::NodeId node : std::exchange(to_review_, {})) {
    const auto entry = entries_.find(node);
    if (entry == entries_.end()) continue;
    if (!still_asks(node, entry->second, plan)) {
      leave(node);
    } else if (!waits_in_line(launches_.find(node, entry->second.attempt))) {
      to_review_.insert(node);
    }
  }
  give_up_unsaved_turns(plan);
  if (plan.deferred || plan.more_starts || plan.awaits_save || !plan.starts.empty()) return;
  for (const std::string& step : std::views::keys(stored_waits_)) {
    if (!waiters_.contains(step)) records_.record().set_extension(wait_key(step), std::nullopt);
  }
  stored_waits_.clear();
}

void FlowLocks::leave(model::NodeId node) {
  const Entry entry = std::move(entries_.extract(node).mapped());
  const model::NodeRecord* recorded = records_.find(node);
  const bool has_job = recorded != nullptr && recorded->attempt >= entry.attempt && !recorded->job.empty();
  locks_.leave(context_.key(), entry.holder, entry.may_have_job && !has_job);
  records_.record().set_extension(intent_key(node), std::nullopt);
  if (--waiters_[entry.step] > 0) return;
  waiters_.erase(entry.step);
  records_.record().set_extension(wait_key(entry.step), std::nullopt);
}

}  // namespace jobflow::controller
