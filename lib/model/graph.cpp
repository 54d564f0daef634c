#include "model/graph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <span>
#include <unordered_map>

#include "base/text.hpp"
#include "model/run.hpp"

namespace jobflow::model {
namespace {

using Edges = std::vector<std::vector<StepIndex>>;
constexpr std::string_view cycle_detail = "forms a cycle: ";
constexpr StepIndex none = std::numeric_limits<StepIndex>::max();

// Turns names into positions, and reports those that it cannot.
class Resolver {
 public:
  Resolver(const std::vector<Step>& steps, Errors& errors) : errors_(errors), last_list_(steps.size(), 0) {
    // The record tells steps apart by their ids, so those have to differ too.
    std::unordered_map<NodeId, std::string_view> names_by_id;
    for (StepIndex index = 0; index < steps.size(); ++index) {
      const std::string& name = steps[index].name;
      if (name.empty()) continue;
      positions_.try_emplace(name, index);
      const auto [other, fresh] = names_by_id.try_emplace(node_id(name), name);
      if (fresh) continue;
      errors_.push_back({ErrorType::Duplicate, fmt::format("spec.flows[{}].name", index), shown(name),
                         other->second == name ? "" : "has the same hash as " + shown(other->second)});
    }
  }

  // Each known step once. `owner` is the path of the object that has these targets.
  std::vector<StepIndex> resolve(const std::vector<std::string>& targets, std::string_view owner) {
    std::vector<StepIndex> found;
    ++list_;
    for (std::size_t index = 0; index < targets.size(); ++index) {
      const auto position = positions_.find(targets[index]);
      if (position == positions_.end()) {
        if (errors_.size() >= max_errors) continue;
        errors_.push_back({ErrorType::NotFound, fmt::format("{}.targets[{}]", owner, index), shown(targets[index])});
      } else if (last_list_[position->second] != list_) {
        last_list_[position->second] = list_;
        found.push_back(position->second);
      }
    }
    return found;
  }

 private:
  Errors& errors_;
  std::unordered_map<std::string_view, StepIndex> positions_;
  std::vector<std::size_t> last_list_;  // for each step, the last list that named it
  std::size_t list_ = 0;
};

// Tarjan's strongly connected components, on a stack of its own. Each comes after those that it depends on.
template <class Visit>
void for_each_component(const Edges& targets, Visit visit) {
  struct Frame {
    StepIndex step;
    StepIndex depth;  // in `open`
    std::size_t next_target = 0;
  };
  std::vector<Frame> frames;
  std::vector<StepIndex> open;
  std::vector<bool> seen(targets.size());
  std::vector<StepIndex> lowest(targets.size(), none);  // the least depth that an open step leads back to
  const auto enter = [&](StepIndex step) {
    seen[step] = true;
    lowest[step] = static_cast<StepIndex>(open.size());
    frames.push_back({step, lowest[step]});
    open.push_back(step);
  };

  for (StepIndex root = 0; root < targets.size(); ++root) {
    if (!seen[root]) enter(root);
    while (!frames.empty()) {
      Frame& frame = frames.back();
      if (frame.next_target < targets[frame.step].size()) {
        const StepIndex target = targets[frame.step][frame.next_target];
        if (seen[target]) {
          lowest[frame.step] = std::min(lowest[frame.step], lowest[target]);
          ++frame.next_target;
        } else {
          enter(target);
        }
        continue;
      }
      if (lowest[frame.step] == frame.depth) {
        const auto component = std::span<const StepIndex>(open).subspan(frame.depth);
        visit(component);
        for (const StepIndex step : component) lowest[step] = none;
        open.resize(frame.depth);
      }
      frames.pop_back();
    }
  }
}

// The steps of a shortest cycle through `start`, beginning with it. Empty if there is none.
std::vector<StepIndex> shortest_cycle(const Edges& targets, std::span<const StepIndex> component, StepIndex start) {
  std::unordered_map<StepIndex, StepIndex> reached_from;
  for (const StepIndex step : component) reached_from[step] = none;
  std::vector<StepIndex> queue = {start};
  for (std::size_t next = 0; next < queue.size() && reached_from[start] == none; ++next) {
    for (const StepIndex target : targets[queue[next]]) {
      const auto found = reached_from.find(target);
      if (found == reached_from.end() || found->second != none) continue;
      found->second = queue[next];
      queue.push_back(target);
    }
  }
  std::vector<StepIndex> cycle;
  if (reached_from[start] == none) return cycle;
  for (StepIndex step = reached_from[start]; step != start; step = reached_from[step]) cycle.push_back(step);
  cycle.push_back(start);
  std::ranges::reverse(cycle);
  return cycle;
}

std::string spell_cycle(const std::vector<Step>& steps, const std::vector<StepIndex>& cycle) {
  constexpr std::size_t most_named = 20;
  constexpr std::size_t longest_name = 63;
  const auto name = [&](StepIndex step) { return shorten(steps[step].name, longest_name); };
  std::string text;
  for (std::size_t index = 0; index < std::min(cycle.size(), most_named); ++index) text += name(cycle[index]) + " -> ";
  if (cycle.size() > most_named) text += fmt::format("({} more) -> ", cycle.size() - most_named);
  return text + name(cycle.front());
}

// Starts from the least name, so that reordering the steps leaves the error the same.
void report_cycle(const std::vector<Step>& steps, const Edges& targets, std::span<const StepIndex> component,
                  Errors& errors) {
  const StepIndex start =
      *std::ranges::min_element(component, {}, [&](StepIndex step) { return std::string_view(steps[step].name); });
  const auto cycle = shortest_cycle(targets, component, start);
  if (cycle.empty()) return;
  const std::string& next = steps[cycle[1 % cycle.size()]].name;
  const auto& listed = steps[start].depends_on.targets;
  errors.push_back(
      {ErrorType::Invalid,
       fmt::format("spec.flows[{}].dependsOn.targets[{}]", start, std::ranges::find(listed, next) - listed.begin()),
       shown(next), std::string(cycle_detail) + spell_cycle(steps, cycle)});
}

std::vector<bool> find_handlers(const std::vector<Step>& steps, const Graph& graph) {
  std::vector<bool> handler(steps.size());
  for (const StepIndex step : graph.order) {
    const When when = steps[step].depends_on.when;
    handler[step] = steps[step].finally || std::ranges::any_of(graph.targets[step], [&](StepIndex target) {
                      return when == When::Failed || when == When::Finished || handler[target];
                    });
  }
  return handler;
}

// Every other step comes before a `finally` step anyway.
void check_finally_steps(const std::vector<Step>& steps, const Graph& graph, Errors& errors) {
  for (StepIndex step = 0; step < steps.size(); ++step) {
    const auto& targets = graph.targets[step];
    const auto odd =
        std::ranges::find(targets, !steps[step].finally, [&](StepIndex each) { return steps[each].finally; });
    if (odd == targets.end()) continue;
    errors.push_back(
        {ErrorType::Invalid, fmt::format("spec.flows[{}].dependsOn.targets", step), shown(steps[*odd].name),
         steps[step].finally ? "a finally step waits for all other steps, so its targets must be finally steps"
                             : "only a finally step may depend on a finally step"});
  }
  for (const StepIndex step : graph.success_targets) {
    if (!steps[step].finally) continue;
    errors.push_back({ErrorType::Invalid, "spec.successPolicy.targets", shown(steps[step].name),
                      "a finally step runs only once this policy has been judged"});
  }
}

}  // namespace

Graph build_graph(const FlowSpec& spec, Errors& errors) {
  Graph graph;
  Resolver resolver(spec.steps, errors);
  graph.targets.reserve(spec.steps.size());
  for (const Step& step : spec.steps) {
    const std::string owner = fmt::format("spec.flows[{}].dependsOn", graph.targets.size());
    graph.targets.push_back(resolver.resolve(step.depends_on.targets, owner));
  }

  graph.order.reserve(spec.steps.size());
  for_each_component(graph.targets, [&](std::span<const StepIndex> component) {
    graph.order.insert(graph.order.end(), component.begin(), component.end());
    const auto& targets = graph.targets[component.front()];
    if (component.size() > 1 || std::ranges::find(targets, component.front()) != targets.end()) {
      report_cycle(spec.steps, graph.targets, component, errors);
    }
  });
  const auto is_finally = [&](StepIndex step) { return spec.steps[step].finally; };
  std::ranges::stable_partition(graph.order, std::not_fn(is_finally));
  graph.handler = find_handlers(spec.steps, graph);

  graph.success_targets = resolver.resolve(spec.success.targets, "spec.successPolicy");
  if (spec.success.targets.empty()) {
    graph.success_targets.resize(spec.steps.size());
    std::iota(graph.success_targets.begin(), graph.success_targets.end(), 0);
    std::erase_if(graph.success_targets, is_finally);
  }
  check_finally_steps(spec.steps, graph, errors);
  for (std::size_t index = 0; index < spec.failure.rules.size(); ++index) {
    resolver.resolve(spec.failure.rules[index].targets, fmt::format("spec.failurePolicy.rules[{}]", index));
  }
  return graph;
}

bool reports_cycle(const FieldError& error) {
  return error.detail.starts_with(cycle_detail);
}

}  // namespace jobflow::model
