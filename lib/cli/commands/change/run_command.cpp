#include "cli/commands/change/run_command.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <set>
#include "base/digest.hpp"
#include "base/text.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/cluster/stored_schedule.hpp"
#include "cli/cluster/template_run.hpp"
#include "cli/commands/read/get_command.hpp"
#include "cli/input/assignments.hpp"
#include "cli/input/text_warnings.hpp"
#include "cli/past/entries.hpp"
#include "json/hash.hpp"
#include "model/names.hpp"
#include "store/load_flow.hpp"
#include "store/volcano/patch_defaults.hpp"
#include "validate/schema/unknown_fields.hpp"

namespace jobflow::cli {
namespace {

using json::at;

// Leaves room in a job's name for the step's.
constexpr std::size_t max_prefix_length = 40;

// On a flow that `--name` has named: a digest of what was asked for. A label, since any user may write those.
constexpr std::string_view run_label = "flow.volcano.sh/run";

// What ties an object to its own run, or to the tool that applied it.
bool stays_behind(std::string_view key) {
  return key == model::key::record || key == model::key::approved || key == model::key::restored_from ||
         key == model::key::workspace_uid || key == run_label || key.starts_with("velero.io/") ||
         key == "kubectl.kubernetes.io/last-applied-configuration" || key == "app.kubernetes.io/instance" ||
         key.find("argoproj.io/") != std::string_view::npos || key.find("fluxcd.io/") != std::string_view::npos;
}

std::string name_prefix(const json::Value& metadata) {
  if (const std::string_view given = json::text(at(metadata, "generateName")); !given.empty())
    return std::string(given);
  const std::string_view name = json::text(at(metadata, "name")).substr(0, max_prefix_length);
  return name.empty() ? "flow-" : fmt::format("{}-", name.substr(0, name.find_last_not_of(".-") + 1));
}

json::Document new_flow_like(const json::Value& source) {
  json::Document flow;
  json::Editor root(flow);
  root.set("apiVersion", model::flow_group_version).set("kind", "JobFlow").copy("spec", at(source, "spec"));
  json::Editor metadata = root.object("metadata").set("generateName", name_prefix(at(source, "metadata")));
  for (const std::string_view map : {"labels", "annotations"}) {
    for (const auto& [key, value] : json::members(at(source, "metadata", map))) {
      if (!stays_behind(json::text(key))) metadata.object(map).copy(json::text(key), value);
    }
  }
  return flow;
}

// Does what the API server does with a generateName, but with a suffix that the caller knows.
void set_name(json::Document& flow, const std::string& suffix) {
  constexpr std::size_t longest_prefix = 58;
  const std::string prefix(json::text(at(flow, "metadata", "generateName")).substr(0, longest_prefix));
  json::Editor(flow).object("metadata").set("name", prefix + suffix);
}

Manifest only_flow(const ManifestSet& files, const Console& console) {
  Problems problems = files.problems;
  const auto flows = std::ranges::count(files.manifests, ManifestKind::JobFlow, &Manifest::kind);
  if (problems.empty() && flows != 1)
    throw std::runtime_error(fmt::format("the files must hold one JobFlow, and hold {}", flows));
  const auto flow = std::ranges::find(files.manifests, ManifestKind::JobFlow, &Manifest::kind);
  if (problems.empty()) {
    for (const Problem& warning : text_warnings(*flow)) console.warn(as_warning(warning));
    problems = flow->problems(validate::unknown_fields(*flow->object));
  }
  if (!problems.empty()) {
    console.print_diagnostics(render_problems(problems, console.error_style()));
    throw std::runtime_error("nothing was created");
  }
  if (files.manifests.size() + files.others > 1)
    console.warn("only the JobFlow is created; apply the other objects with kubectl");
  return *flow;
}

// The flow would run the cluster's version of a template, and not the one beside it in the file.
void require_applied_templates(Cluster& cluster, const ManifestSet& files) {
  for (const Manifest& manifest : files.manifests) {
    const bool is_of_flow = manifest.kind == ManifestKind::JobFlowTemplate;
    if ((manifest.kind != ManifestKind::JobTemplate && !is_of_flow) || manifest.name().empty()) continue;
    const auto stored =
        cluster.find((is_of_flow ? job_flow_templates : job_templates).object(cluster.ns(), manifest.name()));
    const auto digest_of = is_of_flow ? store::flow_template_digest : store::template_digest;
    if (stored && digest_of(at(*stored, "spec")) != digest_of(at(*manifest.object, "spec"))) {
      throw std::runtime_error(
          fmt::format("{} {} differs from the one in the cluster, so nothing was created; apply it first",
                      to_string(manifest.kind), manifest.name()));
    }
  }
}

json::Document flow_from_cluster(Cluster& cluster, const RunOptions& options) {
  if (const std::string_view name = flow_template_named_by(options.from); !name.empty())
    return new_flow_like(flow_from_template(cluster, name, options.params));
  if (const std::string_view name = schedule_named_by(options.from); !name.empty()) {
    json::Document flow = schedule::make_flow(get_schedule(cluster, name), present_second(cluster));
    json::Editor(flow).object("metadata").set("name", name);
    return new_flow_like(flow);
  }
  json::Document flow =
      options.shown != nullptr ? new_flow_like(*options.shown) : new_flow_like(get_flow(cluster, options.from));
  if (const std::string_view root = json::text(at(flow, "spec", "caller", "root")); !root.empty())
    throw std::runtime_error(
        fmt::format(R"(jobflow "{}" is a sub-flow of "{}", and cannot run by itself)", options.from, root));
  json::Editor(flow).object("spec").erase("suspend").erase("stop");
  return flow;
}

// A source in the cluster counts by its name: a schedule's flow has the present time, and a template may have changed.
std::string digest_of_run(const RunOptions& options, const json::Value& flow) {
  constexpr std::size_t length = 26;
  if (options.from.empty()) return digest(json::canonical(at(flow, "spec")), length);
  std::string text = quote(options.from);
  for (const std::string& assignment : std::set(options.params.begin(), options.params.end()))
    text += quote(assignment);
  return digest(text, length);
}

// Returns the flow's name and what became of it.
std::pair<std::string, std::string_view> create(Cluster& cluster, const json::Value& flow, const std::string& name) {
  const auto is_same_run = [&](const json::Value& other) {
    return at(other, "metadata", "labels", run_label) == at(flow, "metadata", "labels", run_label);
  };
  if (const auto deleted = name.empty() ? std::nullopt : find_deleted_flow(cluster, name);
      deleted && is_same_run(deleted->object))
    return {name, "has run already; see `kubectl jobflow list --all`"};
  const std::string collection = kube::with_query(job_flows.collection(cluster.ns()), "fieldManager", field_manager);
  const kube::Response reply = cluster.send({.method = kube::Method::Post,
                                             .target = kube::with_query(collection, "fieldValidation", "Strict"),
                                             .body = json::dump(flow)});
  if (reply.ok()) return {std::string(json::text(at(json::parse(reply.body), "metadata", "name"))), "created"};
  if (reply.code != http::conflict || name.empty()) throw cluster.failure(reply);
  if (is_same_run(get_flow_or_history(cluster, name).object)) return {name, "exists already"};
  throw std::runtime_error(
      fmt::format(R"(jobflow "{}" exists, and is not this run: its source or its parameters differ)", name));
}

}  // namespace

int run_run(const RunOptions& options, const ClusterOptions& where, const Console& console) {
  ClusterOptions target = where;
  json::Document flow;
  const ManifestSet files = options.from.empty() ? read_files(options.files) : ManifestSet();
  if (options.from.empty()) {
    const Manifest manifest = only_flow(files, console);
    if (target.ns.empty()) target.ns = manifest.ns();
    if (!manifest.ns().empty() && manifest.ns() != target.ns) {
      throw std::runtime_error(
          fmt::format(R"(the file's namespace "{}" does not match --namespace "{}")", manifest.ns(), target.ns));
    }
    flow = new_flow_like(*manifest.object);
  }
  Cluster cluster(target);
  require_applied_templates(cluster, files);
  if (!options.from.empty()) flow = flow_from_cluster(cluster, options);
  if (!options.params.empty() && flow_template_named_by(options.from).empty()) {
    const json::Editor params = json::Editor(flow).object("spec").object("params");
    assign_params(options.params, params.value(), params);
  }
  if (!options.name_suffix.empty()) set_name(flow, options.name_suffix);
  if (!options.name.empty()) {
    const std::string run = digest_of_run(options, flow);
    json::Editor(flow)
        .object("metadata")
        .erase("generateName")
        .set("name", options.name)
        .object("labels")
        .set(run_label, run);
  }
  // Without the webhook, the server would store an invalid flow.
  if (const model::Errors errors = store::load_flow(flow, {.strict = true}).errors; !errors.empty()) {
    for (const model::FieldError& error : errors) console.error(model::to_string(error));
    return EXIT_FAILURE;
  }

  const auto [name, outcome] = create(cluster, flow, options.name);
  console.print(fmt::format("jobflow.flow.volcano.sh/{} {}\n", printable(name), outcome));
  return options.watch ? run_get({.name = name, .watch = true, .timeout = options.timeout}, target, console)
                       : EXIT_SUCCESS;
}

void add_run(Parser& parser) {
  Command command = parser.add("run", "Create a new flow from a file, a template or a stored flow",
                               {"kubectl jobflow run -f training.yaml -p rate=0.01 --watch",
                                "kubectl jobflow run --from training -p date=2026-01-31",
                                "kubectl jobflow run --from jobflowtemplate/etl -p region=eu --name etl-order-17"});
  RunOptions& options = command.runs(run_run);
  Command source = command.one_of("Source");
  source.option({"--from", "NAME", "A flow in the cluster, cronjobflow/NAME or jobflowtemplate/NAME"},
                [&options](const std::string& name) { options.from = flow_name(name); });
  command.completion() = {.names = &job_flows, .name_flag = "--from"};
  source.texts({"-f,--filename", "PATH", "A file, or - for standard input"}, options.files.paths);
  command.texts({"-p,--param", "NAME=VALUE", "Set a parameter"}, options.params);
  command.text({"--name", "NAME", "The new flow's name (default: generated). The same run again starts no second flow"},
               options.name);
  add_watch(command, options.watch, options.timeout);
}

}  // namespace jobflow::cli
