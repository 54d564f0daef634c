#include "cli/commands/change/hold_command.hpp"

#include <fmt/format.h>
#include <cstdlib>
#include <stdexcept>

#include "base/text.hpp"
#include "cli/cluster/spec_patch.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "store/volcano/additions.hpp"

namespace jobflow::cli {
namespace {

using Action = HoldOptions::Action;

bool has_flag(const json::Value& flow, std::string_view field) {
  return json::is_true(json::at(flow, "spec", field));
}

std::string_view field_of(Action action) {
  return action == Action::Stop ? "stop" : "suspend";
}

// Empty if the flow is as wanted.
std::vector<std::string_view> flags_to_flip(const json::Value& flow, Action action) {
  const bool wanted = action != Action::Resume;
  std::vector<std::string_view> flags;
  for (const std::string_view field : {"suspend", "stop"}) {
    if ((!wanted || field == field_of(action)) && has_flag(flow, field) != wanted) flags.push_back(field);
  }
  return flags;
}

// It fails unless the flow is still the version that the user was shown.
kube::Request patch_of_this_version(const json::Value& flow, Action action) {
  SpecPatch patch(flow);
  for (const std::string_view field : flags_to_flip(flow, action))
    patch.add("add", fmt::format("/spec/{}", field)).set_flag("value", action != Action::Resume);
  return {.method = kube::Method::Patch, .body = patch.text(), .content_type = kube::media::json_patch};
}

kube::Request patch_of_any_version(const json::Value& flow, Action action) {
  json::Document patch;
  for (const std::string_view field : flags_to_flip(flow, action))
    json::Editor(patch).object("spec").set_flag(field, action != Action::Resume);
  return {.method = kube::Method::Patch, .body = json::dump(patch), .content_type = kube::media::merge_patch};
}

json::Document flip_flags(Cluster& cluster, const HoldOptions& options, const json::Value& flow) {
  kube::Request request = options.shown != nullptr ? patch_of_this_version(flow, options.action)
                                                   : patch_of_any_version(flow, options.action);
  request.target = kube::with_query(job_flows.object(cluster.ns(), options.name), "fieldManager", field_manager);
  return cluster.call(std::move(request));
}

}  // namespace

int run_hold(const HoldOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  const json::Document latest = options.shown == nullptr ? get_flow(cluster, options.name) : json::Document();
  const json::Value& flow = options.shown == nullptr ? latest : *options.shown;
  const bool resumes = options.action == Action::Resume;
  std::string outcome = resumes ? "resumed" : options.action == Action::Stop ? "stopped" : "suspended";
  if (flags_to_flip(flow, options.action).empty()) {
    outcome = resumes ? "is not suspended" : "already " + outcome;
  } else if (!flags_to_flip(flip_flags(cluster, options, flow), options.action).empty()) {
    throw std::runtime_error(store::dropped_field_message(field_of(options.action)));
  }
  console.print(fmt::format("jobflow.flow.volcano.sh/{} {}\n", printable(options.name), outcome));
  if (options.action != Action::Stop) return EXIT_SUCCESS;
  if (const auto problems = StoredFlow(flow).view().problems; !problems.empty())
    throw std::runtime_error("nothing is cancelled until the spec is mended: " + problems.front());
  return EXIT_SUCCESS;
}

void add_holds(Parser& parser) {
  const auto add = [&](const std::string& name, Action action, const std::string& summary) {
    Command command = parser.add(name, summary, {fmt::format("kubectl jobflow {} training", name)});
    HoldOptions& options = command.runs(run_hold);
    options.action = action;
    add_name(command, options.name).required();
  };
  add("suspend", Action::Suspend, "Start no more steps; running jobs go on");
  add("stop", Action::Stop, "Cancel running jobs and skip waiting steps, except handlers");
  add("resume", Action::Resume, "Let a suspended or stopped flow go on");
}

}  // namespace jobflow::cli
