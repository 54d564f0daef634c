#include "plan/run/ready_queue.hpp"

#include <limits>

#include "plan/reuse/reuse.hpp"
#include "plan/run/store_first.hpp"

namespace jobflow::plan {
namespace {

// What blocks this many items of a step would block the rest, so those are not tried meanwhile.
constexpr std::size_t max_blocked_items = 100;

// Servers may run until their clients are done, so if they hold every slot, nothing else will ever free one.
bool only_servers_run(const Pass& pass, const Counters::Totals& totals) {
  return totals.occupied == totals.running_servers && pass.out.probes.empty();
}

// How many more jobs the item's step may have by its own `parallelism`.
std::int64_t room_for(const Node& item, const Counters::Items& items) {
  if (items.blocked.size() >= max_blocked_items && !item.record.details.block) return 0;
  return std::int64_t{item.step().for_each->parallelism} - items.occupied;
}

}  // namespace

void ReadyQueue::add(const Pass& pass, const Node& node) {
  const model::NodeRecord& record = node.record;
  const Launch* launch = pass.is_launch(record, Launch::State::Refused) ? pass.launch(record) : nullptr;
  const bool refused = launch != nullptr || (node.is_item() && record.details.block);
  Line line = refused ? Line::LimitedRefused : Line::Limited;
  // A child flow that still runs has had its slot all along.
  const bool edits_live_child =
      pass.keeps_child(record) && !std::ranges::all_of(pass.in.jobs.of(record.id), &model::Job::ended);
  if (node.step().overlaps_targets() || edits_live_child || (!node.is_item() && asks_store(pass, node.step(), record)))
    line = refused ? Line::ExemptRefused : Line::Exempt;
  const Place place{line, launch != nullptr ? launch->retry_at : model::Time(), node.group.index, node.position};
  if (node.index >= places_.size()) places_.resize(node.index + 1, queue_.end());
  places_[node.index] = queue_.emplace_hint(queue_.end(), place, &node);
  backlogs_ += node.is_backlog() ? 1 : 0;
}

void ReadyQueue::remove(const Node& node) {
  if (!contains(node)) return;
  queue_.erase(std::exchange(places_[node.index], queue_.end()));
  backlogs_ -= node.is_backlog() ? 1 : 0;
}

bool ReadyQueue::contains(const Node& node) const {
  return node.index < places_.size() && places_[node.index] != queue_.end();
}

void ReadyQueue::offer_slots(const Pass& pass, const std::function<bool(Line, const Node&)>& take) const {
  const Counters::Totals& totals = counters_.totals();
  const std::int64_t limit = pass.spec().parallelism.value_or(std::numeric_limits<std::uint32_t>::max());
  std::int64_t taken = 0;
  std::map<model::StepIndex, std::int64_t> taken_by_items;
  for (const Line line : lines) {
    for (auto next = queue_.lower_bound({line, {}, 0, 0}); next != queue_.end() && next->first.line == line;) {
      const auto& [place, node] = *next++;
      const bool is_full = line >= Line::Limited && totals.occupied + taken >= limit;
      if (is_full && (taken > 0 || !only_servers_run(pass, totals))) break;
      const std::int64_t room =
          node->is_item() ? room_for(*node, counters_.items(node->group)) - taken_by_items[place.step] : 1;
      if (room <= 0 || (is_full && !node->group.needed_by_client)) {
        next = queue_.lower_bound({line, place.due, place.step + 1, 0});
        continue;
      }
      if (!take(line, *node)) break;
      // A backlog holds the slots of its items, so that later steps do not pass them.
      const std::int64_t slots = std::min(room, static_cast<std::int64_t>(node->record.weight()));
      taken += slots;
      if (node->is_item()) taken_by_items[place.step] += slots;
    }
  }
}

void ReadyQueue::offer_next_slots(const Pass& pass, Plan& plan, const std::function<void(const Node&)>& take) const {
  std::array<std::size_t, lines.size()> named{};
  offer_slots(pass, [&](Line line, const Node& node) {
    if (must_store_first(pass, counters_, node)) {
      plan.awaits_save = true;
    } else if (named.at(static_cast<std::size_t>(line))++ == max_actions) {
      plan.more_starts = true;
      return false;
    } else {
      take(node);
    }
    return true;
  });
}

const Group* ReadyQueue::backlog_in_turn(const Pass& pass) const {
  const Group* found = nullptr;
  if (backlogs_ == 0) return found;
  Plan unused;
  offer_next_slots(pass, unused, [&](const Node& node) {
    if (found == nullptr && node.is_backlog()) found = &node.group;
  });
  return found;
}

void ReadyQueue::select(Pass& pass) const {
  offer_next_slots(pass, pass.out, [&](const Node& node) {
    if (!node.is_backlog()) pass.out.starts.push_back({node.record.id, node.group.index});
  });
}

std::set<const Node*> ReadyQueue::with_slot(const Pass& pass) const {
  std::set<const Node*> nodes;
  offer_slots(pass, [&](Line, const Node& node) { return nodes.insert(&node).second; });
  return nodes;
}

}  // namespace jobflow::plan
