#include <fmt/format.h>
#include <chrono>
#include <cstdlib>

#include <set>
#include "base/text.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/commands/syntax/flags.hpp"
#include "cli/input/label_selector.hpp"
#include "cli/past/entries.hpp"
#include "cli/render/render_flow.hpp"
#include "cli/render/render_list.hpp"
#include "store/fields.hpp"
#include "store/load_flow.hpp"

namespace jobflow::cli {
namespace {

struct ListOptions {
  bool all_namespaces = false;
  bool deleted_too = false;
  bool children_too = false;
  std::string selector;
  std::string phase;  // empty: any
  Output output = Output::Text;
};

bool is_wanted(const FlowView& flow, const ListOptions& options) {
  return (options.children_too || flow.root.empty()) &&
         (options.phase.empty() || options.phase == model::to_string(flow.phase) || options.phase == flow.summary());
}

std::vector<FlowView> find_flows(Cluster& cluster, const ListOptions& options) {
  const std::string ns = options.all_namespaces ? "" : cluster.ns();
  std::string target = job_flows.collection(ns);
  if (!options.selector.empty()) target = kube::with_query(target, "labelSelector", options.selector);
  std::vector<FlowView> flows;
  std::set<std::string> live;
  cluster.list(target, [&](const json::Value& object) {
    FlowView flow = view_any_flow(object);
    live.insert(flow.uid);
    if (is_wanted(flow, options)) flows.push_back(std::move(flow));
  });
  if (!options.deleted_too) return flows;
  for (const FoundFlow& found : list_deleted_flows(cluster, ns)) {
    FlowView flow = view_any_flow(found.object);
    flow.deleted = found.deleted;
    // History is saved before the deletion, which an edit may then have called off.
    if (!live.contains(flow.uid) && is_wanted(flow, options) &&
        matches_selector(json::at(found.object, "metadata", "labels"), options.selector))
      flows.push_back(std::move(flow));
  }
  return flows;
}

int run_list(const ListOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  const std::vector<FlowView> flows = find_flows(cluster, options);
  if (options.output == Output::Json) {
    console.print(render_flows_json(flows));
  } else if (options.output == Output::Name) {
    for (const FlowView& flow : flows) console.print(fmt::format("jobflow.flow.volcano.sh/{}\n", printable(flow.name)));
  } else if (flows.empty()) {
    console.note(options.all_namespaces ? "No flows found."
                                        : fmt::format("No flows found in namespace {}.", cluster.ns()));
  } else {
    const FlowLayout layout{.style = console.style(),
                            .now = std::chrono::floor<model::Duration>(cluster.loop().wall_time()),
                            .wide = options.output == Output::Wide};
    console.print(render_list(flows, layout, options.all_namespaces));
  }
  return EXIT_SUCCESS;
}

}  // namespace

void add_list(Parser& parser) {
  Command command =
      parser.add("list", "List flows, and what each waits for",
                 {"kubectl jobflow list", "kubectl jobflow list -A -l team=vision --phase=Failed -o name"});
  ListOptions& options = command.runs(run_list);
  command.flag("-A,--all-namespaces", options.all_namespaces, "List those of all namespaces");
  command.flag("--all", options.deleted_too,
               "Also those that a TTL or a schedule has deleted, and whose history is kept");
  command.flag("--children", options.children_too, "Also sub-flows");
  command.text({"-l,--selector", "SELECTOR", "Only those with these labels"}, options.selector);
  command.text({"--phase", "PHASE", "Only those in this phase, or with this status"}, options.phase)
      .among({"Pending", "Running", "Succeed", "Failed", "Blocked", "Suspended", "WaitingForApproval", "Stopping",
              "Stopped", "TimedOut", "Invalid"});
  add_output(command, options.output,
             {{"text", Output::Text}, {"wide", Output::Wide}, {"json", Output::Json}, {"name", Output::Name}});
}

}  // namespace jobflow::cli
