#include <fmt/core.h>

#include <cstdlib>

#include "cli/cluster/stored_flow.hpp"
#include "cli/commands/syntax/flags.hpp"
#include "cli/render/render_graph.hpp"
#include "cli/render/terminal/words.hpp"
#include "schedule/cron_flow.hpp"
#include "store/load_flow.hpp"
#include "validate/validate.hpp"

namespace jobflow::cli {
namespace {

struct GraphOptions {
  std::string name;  // with files: picks one of their flows
  FileOptions files;
  Output output = Output::Mermaid;
};

constexpr std::size_t most_flows_named = 10;

const Manifest& choose_flow(const ManifestSet& files, const std::string& name) {
  const Manifest* chosen = nullptr;
  std::vector<std::string> names;
  for (const Manifest& manifest : files.manifests) {
    if (!manifest.has_steps()) continue;
    if (manifest.name() == name) return manifest;
    names.emplace_back(manifest.name());
    chosen = &manifest;
  }
  if (chosen == nullptr) throw std::runtime_error("no JobFlow or CronJobFlow found");
  if (name.empty() && names.size() == 1) return *chosen;
  throw std::runtime_error(fmt::format("name one of the flows in the files: {}", name_list(names, most_flows_named)));
}

// Of a schedule, the flow that it would make now, with the schedule's errors.
model::Flow flow_in(const Manifest& manifest) {
  if (manifest.kind == ManifestKind::JobFlow) return store::load_flow(*manifest.object, {});
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  const schedule::CronFlow cron = schedule::read_cron_flow(*manifest.object, {}, now);
  model::Flow flow = cron.flow_template.empty() ? model::Flow() : store::load_flow(schedule::make_flow(cron, now), {});
  flow.meta.name = cron.meta.name;
  flow.errors = cron.errors;
  return flow;
}

int run_graph(const GraphOptions& options, const ClusterOptions& where, const Console& console) {
  const auto render = options.output == Output::Dot ? render_dot : render_mermaid;
  if (options.files.paths.empty()) {
    if (options.name.empty()) throw std::runtime_error("name a flow in the cluster, or a file with -f");
    Cluster cluster(where);
    console.print(render(StoredFlow(get_flow(cluster, options.name)).view(), States::Shown));
    return EXIT_SUCCESS;
  }

  const ManifestSet files = read_files(options.files);
  Problems problems = files.problems;
  if (problems.empty()) {
    const Manifest& manifest = choose_flow(files, options.name);
    const model::Flow flow = flow_in(manifest);
    console.print(render(view_flow(flow, {}), States::Hidden));
    problems = manifest.problems(flow.errors);
  }
  console.print_diagnostics(render_problems(problems, console.error_style()));
  return problems.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

void add_graph(Parser& parser) {
  Command command = parser.add(
      "graph", "Print a flow's graph for Mermaid or Graphviz",
      {"kubectl jobflow graph training", "kubectl jobflow graph -f training.yaml -o dot | dot -Tsvg > training.svg"});
  GraphOptions& options = command.runs(run_graph);
  add_name(command, options.name, "The flow, in the cluster or among those in the files");
  add_files(command, options.files);
  add_output(command, options.output, {{"mermaid", Output::Mermaid}, {"dot", Output::Dot}});
}

}  // namespace jobflow::cli
