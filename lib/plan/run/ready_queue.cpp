#include "plan/run/ready_queue.hpp"

#include <algorithm>
#include <limits>

namespace jobflow::plan {
namespace {

// Servers may run until their clients are done, so if they hold every slot, nothing else will ever free one.
bool only_servers_run(const Pass& pass, const Counters::Totals& totals) {
  return totals.occupied == totals.running_servers && pass.out.probes.empty();
}

// A job's annotation can restore its own attempt, but not why the last one ended, or what an edit did to others. Nor
// can the jobs of its targets restore their outputs, or a skip, which may rest on the outputs of others.
bool must_store_first(const Pass& pass, const Nodes& nodes, NodeIndex index) {
  const auto is_unstored = [&](const model::NodeRecord& node) {
    return !pass.record.is_stored(node.id, pass.in.stored);
  };
  const auto has_unstored_end = [&](const model::NodeRecord& node) {
    return (node.run.outputs || node.stopped()) && is_unstored(node);
  };
  const model::NodeRecord& node = *nodes[index].record;
  const Group& group = nodes.group_of(index);
  if (pass.record.start_barrier() > pass.in.stored || (node.attempt != 0 && is_unstored(node))) return true;
  return std::ranges::any_of(group.targets,
                             [&](GroupIndex target) { return has_unstored_end(*nodes.head_of(target).record); }) ||
         std::ranges::any_of(group.step->short_form->referenced_steps, [&](const std::string& name) {
           return has_unstored_end(pass.record[model::node_id(name)]);
         });
}

}  // namespace

void ReadyQueue::add(const Pass& pass, NodeIndex index) {
  const bool refused = pass.is_launch(*nodes_[index].record, Launch::State::Refused);
  Line line = refused ? Line::LimitedRefused : Line::Limited;
  if (nodes_.group_of(index).step->overlaps_targets()) line = refused ? Line::ExemptRefused : Line::Exempt;
  const model::Time due = refused ? pass.launch(*nodes_[index].record)->retry_at : model::Time();
  places_[index] = queue_.insert({line, due, nodes_[index].group, index}).first;
}

void ReadyQueue::remove(NodeIndex index) {
  if (const auto place = places_.extract(index)) queue_.erase(place.mapped());
}

bool ReadyQueue::contains(NodeIndex index) const {
  return places_.contains(index);
}

void ReadyQueue::offer_slots(const Pass& pass, const Counters::Totals& totals,
                             const std::function<bool(Line, NodeIndex)>& take) const {
  const std::ptrdiff_t limit = pass.spec().parallelism.value_or(std::numeric_limits<std::uint32_t>::max());
  std::ptrdiff_t taken = 0;
  for (const Line line : lines) {
    for (auto place = queue_.lower_bound({line, {}, 0, 0}); place != queue_.end() && place->line == line; ++place) {
      if (line >= Line::Limited && totals.occupied + taken >= limit) {
        if (taken > 0 || !only_servers_run(pass, totals)) break;
        if (!nodes_.group_of(place->node).needed_by_client) continue;
      }
      if (!take(line, place->node)) break;
      ++taken;
    }
  }
}

void ReadyQueue::select(Pass& pass, const Counters::Totals& totals) const {
  std::array<std::size_t, lines.size()> named{};
  offer_slots(pass, totals, [&](Line line, NodeIndex index) {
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

std::set<NodeIndex> ReadyQueue::with_slot(const Pass& pass, const Counters::Totals& totals) const {
  std::set<NodeIndex> nodes;
  offer_slots(pass, totals, [&](Line, NodeIndex index) { return nodes.insert(index).second; });
  return nodes;
}

}  // namespace jobflow::plan
