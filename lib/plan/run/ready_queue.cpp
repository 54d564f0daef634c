#include "plan/run/ready_queue.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "plan/reuse/reuse.hpp"
#include "plan/run/next_attempt.hpp"

namespace jobflow::plan {
namespace {

// What blocks this many items of a step would block the rest, so those are not tried meanwhile.
constexpr std::int32_t max_blocked_items = 100;

// Servers may run until their clients are done, so if they hold every slot, nothing else will ever free one.
bool only_servers_run(const Pass& pass, const Counters::Totals& totals) {
  return totals.occupied == totals.running_servers && pass.out.probes.empty();
}

// A job's annotation can restore its own attempt, but not why the last one ended, or what an edit did to others. Nor
// can the jobs of its targets restore their outputs, or a skip, which may rest on the outputs of others, or a run
// that had no job. And the job of an item does not show that the item is wanted.
bool must_store_first(const Pass& pass, const Nodes& nodes, NodeIndex index) {
  const auto is_unstored = [&](const model::NodeRecord& node) {
    return !pass.record.is_stored(node.id, pass.in.stored);
  };
  const auto has_unstored_end = [&](const model::NodeRecord& node) {
    return (node.run.outputs || node.stopped() || (node.has_run() && node.job.empty())) && is_unstored(node);
  };
  const model::NodeRecord& node = *nodes[index].record;
  const Group& group = nodes.group_of(index);
  if (pass.record.start_barrier() > pass.in.stored || ((node.attempt != 0 || node.is_item()) && is_unstored(node)))
    return true;
  if (const auto twin = nodes.twin(index); twin && has_unstored_end(*nodes[*twin].record)) return true;
  return std::ranges::any_of(group.targets,
                             [&](GroupIndex target) { return has_unstored_end(*nodes.head_of(target).record); }) ||
         std::ranges::any_of(sources_of_values(pass, nodes, index),
                             [&](NodeIndex source) { return has_unstored_end(*nodes[source].record); });
}

}  // namespace

void ReadyQueue::add(const Pass& pass, NodeIndex index) {
  const model::NodeRecord& node = *nodes_[index].record;
  const Launch* launch = pass.is_launch(node, Launch::State::Refused) ? pass.launch(node) : nullptr;
  const bool refused = launch != nullptr || (node.is_item() && node.details.block);
  Line line = refused ? Line::LimitedRefused : Line::Limited;
  const model::Step& step = *nodes_.group_of(index).step;
  if (step.overlaps_targets() || (!node.is_item() && asks_store(pass, step, node)))
    line = refused ? Line::ExemptRefused : Line::Exempt;
  const model::Time due = launch != nullptr ? launch->retry_at : model::Time();
  places_[index] = queue_.insert({line, due, nodes_[index].group, index}).first;
}

void ReadyQueue::remove(NodeIndex index) {
  if (contains(index)) queue_.erase(std::exchange(places_[index], queue_.end()));
}

bool ReadyQueue::contains(NodeIndex index) const {
  return places_[index] != queue_.end();
}

void ReadyQueue::offer_slots(const Pass& pass, const Counters& counters,
                             const std::function<bool(Line, NodeIndex)>& take) const {
  const std::ptrdiff_t limit = pass.spec().parallelism.value_or(std::numeric_limits<std::uint32_t>::max());
  const Counters::Totals& totals = counters.totals();
  std::ptrdiff_t taken = 0;
  std::map<GroupIndex, std::int64_t> taken_by_items;
  const auto has_room = [&](const Place& place) {
    const Counters::Items& items = counters.items(place.group);
    return items.occupied + taken_by_items[place.group] < nodes_.group_of(place.node).step->for_each->parallelism &&
           (items.blocked < max_blocked_items || nodes_[place.node].record->details.block);
  };
  for (const Line line : lines) {
    for (auto place = queue_.lower_bound({line, {}, 0, 0}); place != queue_.end() && place->line == line; ++place) {
      const auto last_of_group = [&] { return std::prev(queue_.lower_bound({line, place->due, place->group + 1, 0})); };
      if (line >= Line::Limited && totals.occupied + taken >= limit) {
        if (taken > 0 || !only_servers_run(pass, totals)) break;
        if (!nodes_.group_of(place->node).needed_by_client) {
          place = last_of_group();
          continue;
        }
      }
      if (nodes_.is_item(place->node) && !has_room(*place)) {
        place = last_of_group();
        continue;
      }
      if (!take(line, place->node)) break;
      ++taken;
      if (nodes_.is_item(place->node)) ++taken_by_items[place->group];
    }
  }
}

void ReadyQueue::select(Pass& pass, const Counters& counters) const {
  std::array<std::size_t, lines.size()> named{};
  offer_slots(pass, counters, [&](Line line, NodeIndex index) {
    if (must_store_first(pass, nodes_, index)) {
      pass.out.awaits_save = true;
      return true;
    }
    if (named.at(static_cast<std::size_t>(line))++ == max_actions) {
      pass.out.more_starts = true;
      return false;
    }
    pass.out.starts.push_back({nodes_[index].id, nodes_[index].group});
    return true;
  });
}

std::set<NodeIndex> ReadyQueue::with_slot(const Pass& pass, const Counters& counters) const {
  std::set<NodeIndex> nodes;
  offer_slots(pass, counters, [&](Line, NodeIndex index) { return nodes.insert(index).second; });
  return nodes;
}

}  // namespace jobflow::plan
