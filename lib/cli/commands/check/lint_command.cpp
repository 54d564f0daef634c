#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "cli/commands/syntax/flags.hpp"
#include "cli/input/patch_warnings.hpp"
#include "cli/input/text_warnings.hpp"
#include "cli/render/pretty_json.hpp"
#include "cli/render/terminal/words.hpp"
#include "validate/short_form/room_warnings.hpp"
#include "validate/validate.hpp"

namespace jobflow::cli {
namespace {

struct LintOptions {
  FileOptions files;
  Output output = Output::Text;
};

// Prints the warnings, and returns the errors that show only when flows meet the templates of the same files.
Problems check_together(const std::vector<Manifest>& manifests, const Console& console) {
  Problems problems;
  std::map<std::pair<std::string_view, std::string_view>, const json::Value*> templates;
  for (const Manifest& each : manifests) {
    if (each.kind == ManifestKind::JobTemplate) templates[{each.ns(), each.name()}] = &json::at(*each.object, "spec");
  }
  for (const Manifest& flow : manifests) {
    const auto find_template = [&](std::string_view name) {
      const auto found = templates.find({flow.ns(), name});
      return found == templates.end() ? nullptr : found->second;
    };
    std::ranges::move(misfit_patches(flow, find_template), std::back_inserter(problems));
    for (const Problem& problem : unmatched_patches(flow, find_template)) console.warn(as_warning(problem));
    for (const Problem& problem : text_warnings(flow, find_template)) console.warn(as_warning(problem));
    if (flow.kind != ManifestKind::JobFlow) continue;
    for (const Problem& problem : flow.problems(validate::room_warnings(validate::read_flow(*flow.object, {}))))
      console.warn(as_warning(problem));
  }
  return problems;
}

int run_lint(const LintOptions& options, const ClusterOptions& /*where*/, const Console& console) {
  const ManifestSet files = read_files(options.files);
  Problems problems = files.problems;
  for (const Manifest& manifest : files.manifests) std::ranges::move(lint(manifest), std::back_inserter(problems));
  std::ranges::move(check_together(files.manifests, console), std::back_inserter(problems));
  const std::int64_t flows = std::ranges::count(files.manifests, ManifestKind::JobFlow, &Manifest::kind);
  const std::int64_t templates = std::ranges::count(files.manifests, ManifestKind::JobTemplate, &Manifest::kind);
  const std::int64_t schedules = std::ranges::count(files.manifests, ManifestKind::CronJobFlow, &Manifest::kind);
  const std::int64_t stores = std::ranges::count(files.manifests, ManifestKind::ArtifactStore, &Manifest::kind);
  const std::int64_t flow_templates =
      std::ranges::count(files.manifests, ManifestKind::JobFlowTemplate, &Manifest::kind);
  const std::int64_t kinds = std::ranges::count(files.manifests, ManifestKind::JobKind, &Manifest::kind);
  const auto if_any = [](std::int64_t count, std::string_view kind) {
    return count == 0 ? "" : ", " + count_of(count, kind);
  };

  if (options.output == Output::Json) {
    json::Document document;
    json::Editor root(document);
    root.set("flows", flows).set("templates", templates).set("schedules", schedules);
    if (stores > 0) root.set("artifactStores", stores);
    if (flow_templates > 0) root.set("flowTemplates", flow_templates);
    if (kinds > 0) root.set("jobKinds", kinds);
    write_problems(problems, root);
    console.print(pretty_json(document));
  } else if (problems.empty()) {
    console.print(fmt::format(
        "{} {}{}{} and {} are valid\n", console.style().paint(Colour::Green, "✔"), count_of(flows, "JobFlow"),
        if_any(schedules, "CronJobFlow") + if_any(stores, "ArtifactStore"),
        if_any(flow_templates, "JobFlowTemplate") + if_any(kinds, "JobKind"), count_of(templates, "JobTemplate")));
  } else {
    const Style& style = console.error_style();
    console.print_diagnostics(fmt::format("{}{} {}\n", render_problems(problems, style), style.paint(Colour::Red, "✖"),
                                          count_of(problems.size(), "error")));
  }
  return problems.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

void add_lint(Parser& parser) {
  Command command = parser.add("lint", "Check files for errors, with no cluster",
                               {"kubectl jobflow lint -f training.yaml", "kubectl jobflow lint -R -f flows/ -o json"});
  LintOptions& options = command.runs(run_lint);
  add_files(command, options.files).required();
  add_output(command, options.output, {{"text", Output::Text}, {"json", Output::Json}});
}

}  // namespace jobflow::cli
