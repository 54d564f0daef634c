#include "cli/commands/change/approve_command.hpp"

#include <fmt/format.h>
#include <cstdlib>
#include <stdexcept>

#include <map>
#include "base/text.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/tree/inner_steps.hpp"
#include "cli/tree/paths.hpp"
#include "model/names.hpp"

namespace jobflow::cli {
namespace {

// Enough for every step of the largest flow. The oldest go first.
constexpr std::size_t most_tokens = model::max_steps;

std::vector<const StepView*> choose_steps(const FlowView& flow, const std::vector<std::string>& names) {
  std::vector<const StepView*> chosen;
  for (const std::string& name : names) {
    const StepView* step = flow.find(name);
    if (step == nullptr) throw std::runtime_error(fmt::format(R"(jobflow "{}" has no step "{}")", flow.name, name));
    if (step->approval.empty()) {
      throw std::runtime_error(fmt::format("step \"{}\" does not wait for approval: it is {}{}{}", name,
                                           model::to_string(step->state), step->note.message.empty() ? "" : ". ",
                                           step->note.message));
    }
    chosen.push_back(step);
  }

  return chosen;
}

std::string_view annotation_of(const json::Value& flow) {
  return json::text(json::at(flow, "metadata", "annotations", model::key::approved));
}

// It fails if someone else has approved a step meanwhile. A resourceVersion would fail with each write of the status.
std::string patch_for(const json::Value& flow, const std::vector<const StepView*>& steps) {
  std::string tokens(annotation_of(flow));
  for (const StepView* step : steps) {
    if (tokens.find(step->approval) == std::string::npos)
      tokens.append(tokens.empty() ? "" : ",").append(step->approval);
  }
  constexpr std::size_t most_bytes = most_tokens * (model::approval_token_length + 1);
  if (tokens.size() > most_bytes) tokens.erase(0, tokens.find(',', tokens.size() - most_bytes) + 1);

  json::Document patch;
  const auto add = [&](std::string_view operation, std::string_view path) {
    return json::Editor(patch).append_object("operations").set("op", operation).set("path", path);
  };
  const json::Value& annotations = json::at(flow, "metadata", "annotations");
  constexpr std::string_view path = "/metadata/annotations/flow.volcano.sh~1approved";
  if (annotations.IsNull()) {
    add("test", "/metadata/annotations").copy("value", annotations);
    add("add", "/metadata/annotations").object("value").set(model::key::approved, tokens);
  } else {
    add("test", path).copy("value", json::at(annotations, model::key::approved));
    add("add", path).set("value", tokens);
  }
  return json::dump(json::at(patch, "operations"));
}

std::vector<std::string> waiting_steps(Cluster& cluster, const json::Value& object) {
  FlowView flow = StoredFlow(object).view();
  read_inner_steps(cluster, flow, most_children);
  std::vector<std::string> paths;
  for (const StepView* step : flow.steps_and_items()) {
    if (!step->approval.empty() && step->label.empty()) paths.push_back(step->name);
  }
  if (paths.empty()) throw std::runtime_error(fmt::format("no step of jobflow \"{}\" waits for approval", flow.name));
  return paths;
}

// The steps of one flow of the tree. What was read first is what is approved, however the flow changes meanwhile.
struct Approval {
  json::Document flow;
  std::vector<std::string> names;
  FlowView view;
  std::vector<const StepView*> steps;
};

void write_tokens(Cluster& cluster, json::Document flow, const std::string& name,
                  const std::vector<const StepView*>& steps) {
  for (;;) {
    const std::string target = job_flows.object(cluster.ns(), name);
    const kube::Response reply = cluster.send({.method = kube::Method::Patch,
                                               .target = kube::with_query(target, "fieldManager", field_manager),
                                               .body = patch_for(flow, steps),
                                               .content_type = kube::media::json_patch});
    if (reply.ok()) break;
    json::Document latest = get_flow(cluster, name);
    const bool overtaken = json::at(latest, "metadata", "annotations") != json::at(flow, "metadata", "annotations");
    if (reply.code != http::unprocessable || !overtaken) throw cluster.failure(reply);
    flow = std::move(latest);
  }
}

}  // namespace

int run_approve(const ApproveOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  const json::Document top = get_flow(cluster, options.name);
  std::map<std::string, Approval> by_path;
  for (const std::string& path : options.steps.empty() ? waiting_steps(cluster, top) : options.steps) {
    const bool is_own = split_path(path).rest.empty();
    if (is_own && by_path.contains("")) {
      by_path.at("").names.push_back(path);
      continue;
    }
    Reached reached = follow_path(cluster, json::clone(top), path);
    by_path.try_emplace(reached.path, Approval{std::move(reached.flow)}).first->second.names.push_back(reached.rest);
  }
  for (auto& [path, approval] : by_path) {
    approval.view = StoredFlow(approval.flow).view();
    approval.steps = choose_steps(approval.view, approval.names);
    if (!options.shown_token.empty() && approval.steps.front()->approval != options.shown_token)
      throw std::runtime_error("the step now waits for the approval of other work; look at it again");
    if (!approval.view.observed)
      throw std::runtime_error("the operator has not yet seen the last edit, which may change what is approved");
  }
  for (auto& [path, approval] : by_path) {
    write_tokens(cluster, std::move(approval.flow), approval.view.name, approval.steps);
    for (const StepView* step : approval.steps)
      console.print(fmt::format("jobflow.flow.volcano.sh/{} step {} approved\n", printable(options.name),
                                printable(path + step->name)));
  }
  return EXIT_SUCCESS;
}

void add_approve(Parser& parser) {
  Command command = parser.add("approve", "Let steps start that wait for approval",
                               {"kubectl jobflow approve training", "kubectl jobflow approve training publish"});
  ApproveOptions& options = command.runs(run_approve);
  add_name(command, options.name).required();
  command.texts({"STEP", "", "The steps, or paths such as outer/inner (default: all that wait)"}, options.steps);
  command.completion().parts = steps_where([](const StepView& step) { return !step.approval.empty(); });
  command.completion().repeats = true;
}

}  // namespace jobflow::cli
