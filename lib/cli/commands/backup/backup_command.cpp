#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "cli/commands/syntax/flags.hpp"
#include "cli/input/backup_file.hpp"
#include "cli/render/pretty_json.hpp"
#include "cli/render/terminal/words.hpp"
#include "store/template_pin.hpp"
#include "validate/validate.hpp"

namespace jobflow::cli {
namespace {

struct BackupOptions {
  bool all_namespaces = false;
};

// The paths of the objects that may pin a template for a step of this flow.
std::vector<std::string> possible_pins(const json::Value& object) {
  const model::Flow flow = validate::read_flow(object, {});
  std::vector<std::string> paths;
  for (const model::Step& step : flow.spec.steps) {
    if (step.fans_out() && step.job.empty())
      paths.push_back(template_pins.object(flow.meta.ns, store::template_pin_name(flow.meta.uid, step.name)));
  }
  return paths;
}

int run_backup(const BackupOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  const std::string ns = options.all_namespaces ? "" : cluster.ns();
  json::Document backup;
  json::Value& items = json::Editor(backup).set("apiVersion", "v1").set("kind", "List").list("items");
  const auto add = [&](const json::Value& object) {
    if (!json::at(object, "metadata", "deletionTimestamp").IsNull()) return;
    json::Value copy = json::clone(object, backup.GetAllocator());
    json::Editor(copy, backup.GetAllocator()).object("metadata").erase("resourceVersion");
    items.PushBack(copy, backup.GetAllocator());
  };
  cluster.list(job_templates.collection(ns), add);
  // Volcano's stock CRDs lack these kinds.
  for (const kube::Resource& resource : {job_flow_templates, artifact_stores, step_results, cron_job_flows}) {
    if (cluster.serves(resource)) cluster.list(resource.collection(ns), add);
  }
  std::vector<std::string> pins;
  cluster.list(job_flows.collection(ns), [&](const json::Value& flow) {
    add(flow);
    std::ranges::move(possible_pins(flow), std::back_inserter(pins));
  });
  for (const std::string& target : pins) {
    if (const auto pin = cluster.find(target)) add(*pin);
  }

  console.print(pretty_json(backup));
  console.note(fmt::format("saved {} of {}", count_of(items.Size(), "object"),
                           ns.empty() ? "all namespaces" : "namespace " + ns));
  return EXIT_SUCCESS;
}

}  // namespace

void add_backup(Parser& parser) {
  Command command = parser.add("backup", "Print flows, templates, schedules, stores and results as one JSON list",
                               {"kubectl jobflow backup -A > backup.json"});
  BackupOptions& options = command.runs(run_backup);
  command.flag("-A,--all-namespaces", options.all_namespaces, "Those of all namespaces");
}

}  // namespace jobflow::cli
