#include "cli/commands/command_line.hpp"

#include <cstdlib>

#include "base/log.hpp"
#include "cli/commands/syntax/flags.hpp"

namespace jobflow::cli {

// Each is in its command's file, which also says what the command does.
void add_list(Parser& parser);
void add_get(Parser& parser);
void add_history(Parser& parser);
void add_ui(Parser& parser);
void add_run(Parser& parser);
void add_backfill(Parser& parser);
void add_plan(Parser& parser);
void add_set(Parser& parser);
void add_undo(Parser& parser);
void add_retry(Parser& parser);
void add_holds(Parser& parser);
void add_approve(Parser& parser);
void add_logs(Parser& parser);
void add_cp(Parser& parser);
void add_lint(Parser& parser);
void add_graph(Parser& parser);
void add_backup(Parser& parser);
void add_restore(Parser& parser);

int run_command_line(int argc, const char* const* argv) {
  const Console console;
  try {
    ClusterOptions where;
    Parser parser;
    add_cluster_flags(parser.common(), where);
    // In the order of the help.
    for (const auto add :
         {add_list, add_get, add_history, add_ui, add_run, add_backfill, add_plan, add_set, add_undo, add_retry,
          add_holds, add_approve, add_logs, add_cp, add_lint, add_graph, add_backup, add_restore})
      add(parser);

    // kubectl looks for a program of this name, which is a link to this one.
    if (std::string_view(argv[0]).ends_with("kubectl_complete-jobflow")) {
      log::configure(log::Level::Off, log::Format::Text);
      console.print(complete(parser.syntax(), {argv + 1, argv + argc}));
      return EXIT_SUCCESS;
    }
    log::configure(log::Level::Warning, log::Format::Text);
    return parser.run({argv + 1, argv + argc}, where, console);
  } catch (const std::exception& error) {
    console.error(error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace jobflow::cli
