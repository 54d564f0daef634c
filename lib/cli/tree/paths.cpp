#include "cli/tree/paths.hpp"

#include <fmt/core.h>

#include "jobs/jobs.hpp"

namespace jobflow::cli {
namespace {

bool is_one_sub_flow(const model::Flow& flow, const StepOrItem& wanted) {
  const auto step = std::ranges::find(flow.spec.steps, wanted.step, &model::Step::name);
  return step != flow.spec.steps.end() && step->is_sub_flow() && step->fans_out() == wanted.item.has_value();
}

void require_child(const StepView& work, const std::string& name) {
  if (!work.is_sub_flow()) throw std::runtime_error(fmt::format("step \"{}\" is no sub-flow", name));
  if (work.fans_out) {
    throw std::runtime_error(fmt::format("each item of step \"{}\" has its own sub-flow: name one{}", name,
                                         work.items.empty() ? "" : ", such as " + work.items.front().name));
  }
  if (work.job.empty()) {
    throw std::runtime_error(
        fmt::format("step \"{}\" is {}, and has no sub-flow yet", name, model::to_string(work.state)));
  }
}

}  // namespace

PathStart split_path(std::string_view path) {
  std::size_t slash = path.find_first_of("[/");
  if (slash != std::string_view::npos && path[slash] == '[') {
    slash = path.find("]/", slash);
    if (slash != std::string_view::npos) ++slash;
  }
  if (slash == std::string_view::npos) return {std::string(path), ""};
  if (slash == 0 || slash + 1 == path.size())
    throw std::runtime_error(fmt::format("\"{}\" is no path, such as outer/inner", path));
  return {std::string(path.substr(0, slash)), std::string(path.substr(slash + 1))};
}

ChildIsGone::ChildIsGone(const std::string& step, std::string child_name, std::string rest_of_path)
    : std::runtime_error(fmt::format("the sub-flow {} of step \"{}\" has been deleted", child_name, step)),
      child(std::move(child_name)),
      rest(std::move(rest_of_path)) {}

std::optional<json::Document> find_child(Cluster& cluster, std::string_view parent_uid, const std::string& name) {
  std::optional<json::Document> child = cluster.find(job_flows.object(cluster.ns(), name));
  const std::optional<jobs::Owner> owner = child ? jobs::owning_flow(*child) : std::nullopt;
  if (!owner || owner->uid != parent_uid) return std::nullopt;
  return child;
}

Reached follow_path(Cluster& cluster, json::Document flow, std::string_view path, Enter enter) {
  Reached reached{std::move(flow), "", std::string(path)};
  while (!reached.rest.empty()) {
    const PathStart start = split_path(reached.rest);
    if (start.rest.empty() && enter == Enter::AllButLast) break;
    const StoredFlow stored(reached.flow);
    const StepOrItem wanted(start.first);
    if (start.rest.empty() && !is_one_sub_flow(stored.flow, wanted)) break;
    const StepView work = view_of(stored, wanted);
    if (start.rest.empty() && work.job.empty()) break;
    const std::string name = reached.path + work.name;
    require_child(work, name);
    std::optional<json::Document> child = find_child(cluster, stored.flow.meta.uid, work.job);
    if (!child) throw ChildIsGone(name, work.job, start.rest);
    reached = {std::move(*child), name + "/", start.rest};
  }
  return reached;
}

}  // namespace jobflow::cli
