#include <fmt/format.h>
#include <chrono>
#include <cstdlib>

#include "base/text.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/commands/syntax/flags.hpp"
#include "cli/render/render_flow.hpp"
#include "cli/render/render_list.hpp"
#include "store/fields.hpp"
#include "store/load_flow.hpp"

namespace jobflow::cli {
namespace {

struct ListOptions {
  bool all_namespaces = false;
  std::string selector;
  std::string phase;  // empty: any
  Output output = Output::Text;
};

int run_list(const ListOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  std::string target = job_flows.collection(options.all_namespaces ? "" : cluster.ns());
  if (!options.selector.empty()) target = kube::with_query(target, "labelSelector", options.selector);
  std::vector<FlowView> flows;
  cluster.list(target, [&](const json::Value& object) {
    FlowView flow = view_any_flow(object);
    const bool wanted =
        options.phase.empty() || options.phase == model::to_string(flow.phase) || options.phase == flow.summary();
    if (wanted) flows.push_back(std::move(flow));
  });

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
  command.text({"-l,--selector", "SELECTOR", "Only those with these labels"}, options.selector);
  command.text({"--phase", "PHASE", "Only those in this phase, or with this status"}, options.phase)
      .among({"Pending", "Running", "Succeed", "Failed", "Blocked", "Suspended", "WaitingForApproval", "Stopping",
              "Stopped", "TimedOut", "Invalid"});
  add_output(command, options.output,
             {{"text", Output::Text}, {"wide", Output::Wide}, {"json", Output::Json}, {"name", Output::Name}});
}

}  // namespace jobflow::cli
