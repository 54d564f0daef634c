#include "controller/locks/lock_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "base/text.hpp"
#include "model/reasons.hpp"

namespace jobflow::controller {
namespace {

// Only so many name a holder, since each change of a message is a write of a flow.
constexpr std::size_t waiters_told_more = 10;

// One lock, as the next step in line finds it.
struct Tally {
  std::map<std::string_view, const model::LockClaim*> holders;
  std::set<std::string_view> with_job;  // the holders that have a live job
  std::size_t ahead = 0;
  std::uint32_t limit = std::numeric_limits<std::uint32_t>::max();
};

using Tallies = std::map<std::string_view, Tally>;

void add_holder(Tallies& tallies, const model::LockClaim& claim) {
  for (const auto& [name, limit] : claim.limits) {
    tallies[name].holders.emplace(claim.holder, &claim);
    tallies[name].limit = std::min(tallies[name].limit, limit);
  }
}

// A step never waits for itself. One whose job holds the lock already, as for an edit of its sub-flow, need not queue.
bool has_room(const Tally& tally, const model::LockClaim& claim, std::uint32_t own_limit) {
  const std::size_t others = tally.holders.size() - tally.holders.count(claim.holder);
  return others + (tally.with_job.contains(claim.holder) ? 0 : tally.ahead) < std::min(tally.limit, own_limit);
}

std::string why_waiting(std::string_view lock, const Tally& tally, const model::LockClaim& waiter) {
  std::string start = std::string(model::waiting::for_lock_words) + quote(lock);
  if (tally.ahead >= waiters_told_more) return start;
  // After a restart, the waiter may count among the holders, in case its create is still on its way.
  const auto holder =
      std::ranges::find_if(tally.holders, [&](const auto& each) { return each.first != waiter.holder; });
  if (holder == tally.holders.end()) return start + ", behind a step that has waited longer";
  const model::LockClaim& first = *holder->second;
  const std::size_t others = tally.holders.size() - 1 - tally.holders.count(waiter.holder);
  return fmt::format("{}, which is held by step {} of flow {}{}", start, first.step, first.flow,
                     others == 0 ? "" : fmt::format(" and {} more", others));
}

}  // namespace

void LockLine::join(LockWaiter waiter, model::Time since) {
  const Place place = places_.try_emplace(waiter.claim.holder, since, ++arrivals_).first->second;
  line_[place] = std::move(waiter);
}

void LockLine::leave(const std::string& holder) {
  if (const auto place = places_.extract(holder)) line_.erase(place.mapped());
}

const LockWaiter* LockLine::find(const std::string& holder) const {
  const auto place = places_.find(holder);
  return place == places_.end() ? nullptr : &line_.at(place->second);
}

std::vector<std::string> LockLine::holders_of(const std::string& flow) const {
  std::vector<std::string> holders;
  for (const LockWaiter& waiter : std::views::values(line_)) {
    if (waiter.flow == flow) holders.push_back(waiter.claim.holder);
  }
  return holders;
}

LockLine::Claims LockLine::claims_that_may_have_jobs() const {
  Claims claims;
  for (const LockWaiter& waiter : std::views::values(line_)) {
    if (waiter.may_have_job) claims.push_back(&waiter.claim);
  }
  return claims;
}

std::vector<const LockWaiter*> LockLine::serve(const Claims& of_live_jobs, const Claims& others) {
  Tallies tallies;
  for (const model::LockClaim* claim : of_live_jobs) {
    add_holder(tallies, *claim);
    for (const std::string& name : std::views::keys(claim->limits)) tallies[name].with_job.insert(claim->holder);
  }
  for (const model::LockClaim* claim : others) add_holder(tallies, *claim);
  for (const LockWaiter& waiter : std::views::values(line_)) {
    if (waiter.has_turn) add_holder(tallies, waiter.claim);
  }

  std::vector<const LockWaiter*> changed;
  for (LockWaiter& waiter : std::views::values(line_)) {
    if (waiter.has_turn) continue;
    const model::LockLimits& limits = waiter.claim.limits;
    const auto full = std::ranges::find_if(
        limits, [&](const auto& lock) { return !has_room(tallies[lock.first], waiter.claim, lock.second); });
    waiter.has_turn = full == limits.end();
    std::string message = waiter.has_turn ? "" : why_waiting(full->first, tallies[full->first], waiter.claim);
    if (waiter.has_turn || message != waiter.message) changed.push_back(&waiter);
    waiter.message = std::move(message);
    if (waiter.has_turn) {
      add_holder(tallies, waiter.claim);
      continue;
    }
    for (const auto& [name, limit] : limits) {
      ++tallies[name].ahead;
      tallies[name].limit = std::min(tallies[name].limit, limit);
    }
  }
  return changed;
}

}  // namespace jobflow::controller
