#include "controller/locks/locks.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "controller/act/job_pods.hpp"
#include "controller/flow_metrics.hpp"
#include "jobs/lock_claim.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;

constexpr Duration longest_list_interval = 2s;
constexpr Duration longest_lag = 60s;
// A flow that cannot have a pass must not stop the others for ever.
constexpr Duration longest_first_list = 60s;

}  // namespace

Locks::Locks(const Context& context)
    : context_(context), queue_(context.loop, "lock", [this](const std::string& ns) { work(ns); }) {}

void Locks::start(bool some_have_waited) {
  not_before_ = context_.loop.now() + (some_have_waited ? 1s : 0s);
  for (const std::string& ns : std::views::keys(namespaces_)) queue_.add(ns);
}

void Locks::note_listed(const FlowKey& flow) {
  if (unlisted_.erase(flow) > 0) queue_.add(std::string(namespace_of(flow)));
}

Instant Locks::first_turn_in(const std::string& ns) const {
  const auto unlisted = unlisted_.lower_bound(flow_key(ns, ""));
  return unlisted != unlisted_.end() && namespace_of(*unlisted) == ns ? not_before_ + longest_first_list : not_before_;
}

void Locks::note_job(const FlowKey& owner, const model::Job& job) {
  const std::string ns(namespace_of(owner));
  Namespace& state = namespaces_[ns];
  const bool holds = job.locks && !job.ended() && job.presence != model::Presence::Gone;
  const auto known = state.jobs.find(job.uid);
  if (holds && known != state.jobs.end() && known->second == *job.locks) return;
  // A job may be seen for the first time when it has ended, with pods that still run.
  if (known != state.jobs.end()) state.unchecked.push_back(std::move(state.jobs.extract(known).mapped()));
  if (!holds && job.locks && state.line.find(job.locks->holder) != nullptr) state.unchecked.push_back(*job.locks);
  if (job.kind == model::JobKind::Flow && job.presence == model::Presence::Gone && !job.ended()) {
    std::erase_if(gone_children_, [&](const auto& child) { return child.second < context_.loop.now(); });
    gone_children_[job.uid] = context_.loop.now() + longest_lag;
  }
  if (holds) state.jobs.emplace(job.uid, *job.locks);
  if (!holds && job.locks && job.kind->description && !job.kind->description->pod_label.empty())
    state.unmarked.try_emplace(job.uid,
                               UnmarkedPods{*job.locks, pods_of_job(ns, job.kind, job.name, pods_not_stopped, 1)});
  queue_.add(ns);
}

Instant Locks::doubted_until(const std::string& flow_uid) const {
  const auto child = gone_children_.find(flow_uid);
  return child == gone_children_.end() ? Instant() : child->second;
}

const LockWaiter& Locks::ask(LockWaiter waiter, model::Time since) {
  const std::string ns(namespace_of(waiter.flow));
  const std::string holder = waiter.claim.holder;
  LockLine& line = namespaces_[ns].line;
  const LockWaiter* known = line.find(holder);
  if (known != nullptr && known->claim == waiter.claim) return *known;
  if (known == nullptr) flow_metrics::count_lock_waiters(1);
  line.join(std::move(waiter), since);
  queue_.add(ns);
  return *line.find(holder);
}

const LockWaiter* Locks::find(const FlowKey& flow, const std::string& holder) const {
  const auto state = namespaces_.find(namespace_of(flow));
  return state == namespaces_.end() ? nullptr : state->second.line.find(holder);
}

void Locks::leave(const FlowKey& flow, const std::string& holder, bool may_have_job) {
  const LockWaiter* waiter = find(flow, holder);
  if (waiter == nullptr) return;
  const std::string ns(namespace_of(flow));
  Namespace& state = namespaces_.at(ns);
  if (may_have_job) state.lost_creates.emplace(context_.loop.now() + longest_create, waiter->claim);
  state.line.leave(holder);
  flow_metrics::count_lock_waiters(-1);
  queue_.add(ns);
}

void Locks::leave_all(const FlowKey& flow) {
  const auto state = namespaces_.find(namespace_of(flow));
  if (state == namespaces_.end()) return;
  for (const std::string& holder : state->second.line.holders_of(flow)) leave(flow, holder, true);
}

std::set<model::NodeId> Locks::take_news(const FlowKey& flow) {
  auto news = news_.extract(flow);
  return news ? std::move(news.mapped()) : std::set<model::NodeId>();
}

void Locks::work(const std::string& ns) {
  const auto found = namespaces_.find(ns);
  if (found == namespaces_.end() || found->second.is_listing) return;
  Namespace& state = found->second;
  const Instant now = context_.loop.now();
  state.lost_creates.erase(state.lost_creates.begin(), state.lost_creates.upper_bound(now));
  if (!state.lost_creates.empty()) queue_.add(ns, state.lost_creates.begin()->first - now);
  list_unmarked_pods(ns, state);
  if (state.line.size() == 0) {
    state = {.jobs = std::move(state.jobs),
             .lost_creates = std::move(state.lost_creates),
             .unmarked = std::move(state.unmarked)};
    if (state.jobs.empty() && state.lost_creates.empty() && state.unmarked.empty()) namespaces_.erase(found);
    return;
  }
  if (not_before_ == Instant::max()) return;
  if (const Instant first = first_turn_in(ns); now < first) return queue_.add(ns, first - now);

  // To name a holder that is only being checked would cost each of the first in line a write.
  if (state.has_listed && state.unchecked.empty()) serve(ns, state);
  if (state.has_listed && state.unchecked.empty() && state.pods.empty()) return;
  if (now < state.next_list && (state.unchecked.empty() || !state.has_listed))
    return queue_.add(ns, state.next_list - now);
  list_pods(ns, state);
}

void Locks::list_pods(const std::string& ns, Namespace& state) {
  state.is_listing = true;
  std::ranges::move(std::exchange(state.unchecked, {}), std::back_inserter(state.being_checked));
  const std::string target = kube::with_query(kube::pods.collection(ns), "labelSelector", model::key::locks);
  context_.send(
      {.target = kube::with_query(target, "fieldSelector", pods_not_stopped)}, [this, ns](const kube::Response& reply) {
        Namespace& same = namespaces_.at(ns);
        const json::Document list = object_in(reply);
        same.is_listing = false;
        same.has_listed = kube::version_of(list) != 0;
        same.pods.clear();
        if (reply.code >= 400) log::warning("{}: cannot look for pods that hold locks: {}", ns, reply.message());
        for (const json::Value& pod : json::items(json::at(list, "items"))) {
          model::LockClaim claim =
              jobs::decode_lock_claim(json::text(json::at(pod, "metadata", "annotations", model::key::locks)));
          // The pods of a live job count with it, and are looked for again when it ends.
          if (std::ranges::count(std::views::values(same.jobs), claim) == 0) same.pods.push_back(std::move(claim));
        }
        same.futile_lists = same.has_listed && same.pods.empty() ? 0 : same.futile_lists + 1;
        same.next_list = context_.loop.now() + backoff(same.futile_lists, 4 * longest_list_interval) / 4;
        if (same.has_listed) {
          same.being_checked.clear();
          serve(ns, same);
        }
        queue_.add(ns);
      });
}

void Locks::list_unmarked_pods(const std::string& ns, Namespace& state) {
  for (auto& [uid, pods] : state.unmarked) {
    if (pods.next_list == Instant::max()) continue;
    if (const Duration rest = pods.next_list - context_.loop.now(); rest > Duration::zero()) {
      queue_.add(ns, rest);
      continue;
    }
    pods.next_list = Instant::max();
    context_.send({.target = pods.list}, [this, ns, job = uid](const kube::Response& reply) {
      auto& unmarked = namespaces_.at(ns).unmarked;
      UnmarkedPods& same = unmarked.at(job);
      same.next_list = context_.loop.now() + backoff(same.lists++, longest_list_interval);
      if (shows_no_pods(object_in(reply))) unmarked.erase(job);
      queue_.add(ns);
    });
  }
}

void Locks::serve(const std::string& ns, Namespace& state) {
  LockLine::Claims of_live_jobs;
  for (const model::LockClaim& claim : std::views::values(state.jobs)) of_live_jobs.push_back(&claim);
  LockLine::Claims holders;
  // Such a step holds its locks against the others. It still needs a turn, since it may have given its last one back.
  if (const Duration rest = not_before_ + longest_create - context_.loop.now(); rest > Duration::zero()) {
    holders = state.line.claims_that_may_have_jobs();
    if (!holders.empty()) queue_.add(ns, rest);
  }
  const auto add = [&](const auto& claims) {
    for (const model::LockClaim& claim : claims) holders.push_back(&claim);
  };
  add(std::views::values(state.lost_creates));
  add(state.unchecked);
  add(state.pods);
  add(std::views::values(state.unmarked) | std::views::transform(&UnmarkedPods::claim));
  for (const LockWaiter* waiter : state.line.serve(of_live_jobs, holders)) {
    news_[waiter->flow].insert(waiter->node);
    context_.wake(waiter->flow);
  }
}

}  // namespace jobflow::controller
