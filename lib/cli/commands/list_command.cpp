#include "cli/commands/commands.hpp"

#include <fmt/format.h>
#include <chrono>
#include <cstdlib>

#include "base/text.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/render/render_flow.hpp"
#include "cli/render/render_list.hpp"
#include "store/fields.hpp"
#include "store/load_flow.hpp"

namespace jobflow::cli {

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

}  // namespace jobflow::cli
