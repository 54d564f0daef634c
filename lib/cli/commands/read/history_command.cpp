#include <fmt/core.h>

#include <cstdlib>

#include "cli/commands/syntax/flags.hpp"
#include "cli/past/entries.hpp"
#include "cli/past/flow_history.hpp"
#include "cli/render/pretty_json.hpp"
#include "cli/tree/paths.hpp"

namespace jobflow::cli {
namespace {

struct HistoryOptions {
  std::string name;
  std::string path;
  std::int64_t revision = 0;  // 0: list them all
  bool all = false;
  std::string log_url;
  Output output = Output::Text;
};

constexpr std::size_t usual_most_attempts = 50;

void keep_attempts_of(const json::Value& flow, const StepOrItem& wanted, HistoryView& history) {
  std::erase_if(history.attempts, [&](const PastAttempt& attempt) { return !is_attempt_of(wanted, attempt); });
  if (history.attempts.empty()) find_step(StoredFlow(flow).flow, wanted.step);
  history.revisions.clear();
}

int run_history(const HistoryOptions& options, const ClusterOptions& where, const Console& console) {
  const LogUrl links = LogUrl::from_flag(options.log_url);
  Cluster cluster(where);
  const Reached reached =
      follow_path(cluster, get_flow_or_history(cluster, options.name).object, options.path, Enter::Last);
  HistoryView history = read_history(cluster, reached.flow);
  for (const std::string& note : history.notes) console.warn(note);
  if (!reached.rest.empty()) keep_attempts_of(reached.flow, StepOrItem(reached.rest), history);
  if (options.revision > 0) {
    console.print(pretty_json(json::parse(find_revision(history.revisions, options.revision).spec)));
    return EXIT_SUCCESS;
  }
  const FlowLayout layout{
      .style = console.style(),
      .now = std::chrono::floor<model::Duration>(cluster.loop().wall_time()),
      .wide = options.output == Output::Wide,
      .most_lines = options.all || options.output == Output::Json ? std::nullopt : std::optional(usual_most_attempts)};
  console.print((options.output == Output::Json ? render_history_json : render_history)(history, links, layout));
  return EXIT_SUCCESS;
}

}  // namespace

void add_history(Parser& parser) {
  Command command = parser.add("history", "List a flow's edits and attempts",
                               {"kubectl jobflow history training", "kubectl jobflow history training --revision=2"});
  HistoryOptions& options = command.runs(run_history);
  add_name(command, options.name).required();
  command.text({"STEP", "", "Only the attempts of this step, item or sub-flow"}, options.path);
  command.completion().parts = all_steps;
  command.number({"--revision", "N", "Print the spec of this revision"}, options.revision, 1);
  command.flag("--all", options.all, "List every attempt, and not only the last 50");
  add_log_url(command, options.log_url);
  add_output(command, options.output, {{"text", Output::Text}, {"wide", Output::Wide}, {"json", Output::Json}});
}

}  // namespace jobflow::cli
