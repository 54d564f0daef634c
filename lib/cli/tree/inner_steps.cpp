#include "cli/tree/inner_steps.hpp"

#include <algorithm>
#include <deque>

#include "cli/tree/paths.hpp"

namespace jobflow::cli {
namespace {

struct Parent {
  StepView* work;
  std::string uid;  // of the flow that has this step or item
};

void add_parents(std::vector<StepView>& steps, const std::string& uid, std::deque<Parent>& queue) {
  for (StepView& step : steps) {
    add_parents(step.items, uid, queue);
    if (!step.is_sub_flow() || step.job.empty()) continue;
    queue.push_back({&step, uid});
  }
}

void place_below(std::vector<StepView>& steps, const std::string& path, const std::string& uid) {
  for (StepView& step : steps) {
    step.name.insert(0, path);
    step.child_uid = uid;
    place_below(step.items, path, uid);
  }
}

}  // namespace

void read_inner_steps(Cluster& cluster, FlowView& flow, std::size_t most) {
  std::deque<Parent> queue;
  add_parents(flow.steps, flow.uid, queue);
  for (; !queue.empty() && most > 0; --most) {
    auto next = std::ranges::find_if(queue, [](const Parent& each) { return !each.work->done; });
    if (next == queue.end()) next = queue.begin();
    const Parent parent = *next;
    queue.erase(next);
    const std::optional<json::Document> object = find_child(cluster, parent.uid, parent.work->job);
    if (!object) continue;
    FlowView child = view_any_flow(*object);
    place_below(child.steps, parent.work->name + "/", child.uid);
    parent.work->inner = std::move(child.steps);
    add_parents(parent.work->inner, child.uid, queue);
  }
}

}  // namespace jobflow::cli
