#include "cli/commands/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>

#include "base/log.hpp"
#include "base/time.hpp"
#include "cli/commands/commands.hpp"

namespace jobflow::cli {
namespace {

using Formats = std::vector<std::pair<std::string, Output>>;

// Also takes a name as `kubectl get -o name` prints it.
std::string flow_name(const std::string& argument) {
  std::string name = argument;
  for (const std::string_view kind : {"jobflow.flow.volcano.sh/", "jobflows/", "jobflow/", "jf/"}) {
    if (argument.starts_with(kind)) name = argument.substr(kind.size());
  }
  if (name.empty() || name.starts_with('.'))
    throw CLI::ValidationError(fmt::format("\"{}\" is no flow's name", argument));
  return name;
}

CLI::Option* add_name(CLI::App& command, std::string& name) {
  const auto store = [&name](const std::string& argument) { name = flow_name(argument); };
  return command.add_option_function<std::string>("NAME", store, "The flow")->type_name("");
}

CLI::Option* add_files(CLI::App& command, FileOptions& files) {
  CLI::Option* paths = command.add_option("-f,--filename", files.paths, "A file, a folder, or - for standard input");
  command.add_flag("-R,--recursive", files.recursive, "Read the folders inside a folder too");
  return paths->type_name("PATH")->allow_extra_args(false)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_output(CLI::App& command, Output& output, const Formats& formats) {
  std::vector<std::string> names;
  for (const auto& format : formats) names.push_back(format.first);
  const std::string choices = fmt::format("{}", fmt::join(names, ", "));
  const auto store = [&output, formats, choices](const std::string& name) {
    const auto format = std::ranges::find(formats, name, &Formats::value_type::first);
    if (format == formats.end())
      throw CLI::ValidationError("--output", fmt::format("\"{}\" is not one of: {}", name, choices));
    output = format->second;
  };
  const std::string help = fmt::format("One of: {} (default {})", choices, names.front());
  command.add_option_function<std::string>("-o,--output", store, help)->type_name("FORMAT");
}

CLI::Option* add_timeout(CLI::App& command, std::chrono::milliseconds& timeout, const std::string& help) {
  const auto store = [&timeout](const std::string& text) {
    const auto duration = parse_duration(text);
    if (!duration)
      throw CLI::ValidationError("--timeout", fmt::format("\"{}\" is no duration, such as 30s or 5m", text));
    timeout = *duration;
  };
  return command.add_option_function<std::string>("--timeout", store, help)->type_name("DURATION");
}

void add_dry_run(CLI::App& command, bool& dry_run) {
  const std::map<std::string, bool> as_kubectl = {
      {"true", true}, {"client", true}, {"server", true}, {"false", false}, {"none", false}};
  command.add_flag("--dry-run", dry_run, "Only show what would run again")
      ->transform(CLI::Transformer(as_kubectl).description(""));
}

// kubectl takes `-n=team` too, where CLI11 would keep the sign as part of the value. CLI11 wants them last to first.
std::vector<std::string> reversed_arguments(int argc, const char* const* argv) {
  std::vector<std::string> arguments;
  for (int index = argc - 1; index > 0; --index) {
    std::string& argument = arguments.emplace_back(argv[index]);
    if (argument.size() > 3 && argument[0] == '-' && argument[1] != '-' && argument[2] == '=') argument.erase(2, 1);
  }
  return arguments;
}

class CommandLine {
 public:
  explicit CommandLine(const Console& console) : console_(console) {
    app_.option_defaults()->take_last();
    app_.fallthrough()->require_subcommand(0, 1);
    app_.set_help_flag("-h,--help", "Show this help");
    app_.set_version_flag("--version", "kubectl-jobflow " JOBFLOW_VERSION, "Show the version");
    app_.add_option("-n,--namespace", where_.ns, "The namespace (default: the context's)")->type_name("NAME");
    app_.add_option("--context", where_.context, "The kubeconfig context")->type_name("NAME");
    app_.add_option("--kubeconfig", where_.kubeconfig, "The kubeconfig file")->type_name("PATH");
    app_.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app_.get_formatter()->label("REQUIRED", "(required)");
    add_get();
    add_run();
    add_plan();
    add_set();
    add_retry();
    add_suspend_and_resume();
    add_logs();
    add_lint();
    add_graph();
    app_.footer("Run `kubectl jobflow COMMAND --help` for a command's flags and examples.");
  }

  int run(std::vector<std::string> arguments) {
    try {
      app_.parse(arguments);
    } catch (const CLI::Success& help_or_version) {
      return app_.exit(help_or_version);
    } catch (const CLI::ParseError& error) {
      return report_misuse(error);
    }
    if (!app_.get_subcommands().empty()) return actions_.at(app_.get_subcommands().front())();
    console_.print(app_.help());
    return EXIT_SUCCESS;
  }

 private:
  int report_misuse(const CLI::ParseError& error) const {
    const auto commands = app_.get_subcommands();
    const std::vector<std::string> extras = app_.remaining(true);
    if (extras.empty()) {
      console_.error(error.what());
    } else {
      const char* kind = extras.front().starts_with('-') ? "flag" : commands.empty() ? "command" : "argument";
      console_.error(fmt::format("unknown {} \"{}\"", kind, extras.front()));
    }
    console_.note(
        fmt::format("See `kubectl jobflow {}--help`.", commands.empty() ? "" : commands[0]->get_name() + ' '));
    return EXIT_FAILURE;
  }

  CLI::App& add_command(const std::string& name, const std::string& summary, std::string_view examples,
                        std::function<int()> action) {
    CLI::App* command = app_.add_subcommand(name, summary)->group("Commands");
    command->footer(fmt::format("Examples:\n{}\n\nEvery command also takes -n, --context and --kubeconfig.", examples));
    actions_[command] = std::move(action);
    return *command;
  }

  void add_get() {
    CLI::App& command = add_command("get", "Show a flow's steps and progress",
                                    "  kubectl jobflow get training\n"
                                    "  kubectl jobflow get training --watch --timeout=1h && echo succeeded",
                                    [this] { return run_get(get_, where_, console_); });
    add_name(command, get_.name)->required();
    auto* watch = command.add_flag("-w,--watch", get_.watch, "Follow the flow until it ends; exit with 1 if it fails");
    add_timeout(command, get_.timeout, "Give up watching after this long")->needs(watch);
    command.add_flag("--all", get_.all, "List every step of a large flow");
    add_output(command, get_.output, {{"text", Output::Text}, {"wide", Output::Wide}, {"json", Output::Json}});
  }

  void add_plan() {
    CLI::App& command = add_command("plan", "Show what applying a file would add, cancel, rerun and keep",
                                    "  kubectl jobflow plan -f training.yaml\n"
                                    "  kubectl kustomize . | kubectl jobflow plan --server-side -f - -o json",
                                    [this] { return run_plan(plan_, where_, console_); });
    add_files(command, plan_.files)->required();
    auto* server_side = command.add_flag("--server-side", plan_.apply.server_side, "Plan a server-side apply");
    command.add_flag("--force-conflicts", plan_.apply.force_conflicts, "As in kubectl apply")->needs(server_side);
    command.add_option("--field-manager", plan_.apply.field_manager, "As in kubectl apply")->type_name("NAME");
    command.add_flag("--all", plan_.all, "List every step of a large flow");
    add_output(command, plan_.output, {{"text", Output::Text}, {"json", Output::Json}});
  }

  void add_run() {
    CLI::App& command =
        add_command("run", "Create a new flow from a file or from a stored flow, under a generated name",
                    "  kubectl jobflow run -f training.yaml -p rate=0.01 --watch\n"
                    "  kubectl jobflow run --from training -p date=2026-01-31",
                    [this] { return run_run(run_, where_, console_); });
    CLI::App& source = *command.add_option_group("Source")->require_option(1);
    source
        .add_option_function<std::string>(
            "--from", [this](const std::string& name) { run_.from = flow_name(name); }, "A flow in the cluster")
        ->type_name("NAME");
    source.add_option("-f,--filename", run_.files.paths, "A file, or - for standard input")
        ->type_name("PATH")
        ->allow_extra_args(false);
    command.add_option("-p,--param", run_.params, "Set a parameter")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false)
        ->take_all();
    auto* watch = command.add_flag("-w,--watch", run_.watch, "Follow the flow until it ends; exit with 1 if it fails");
    add_timeout(command, run_.timeout, "Give up watching after this long")->needs(watch);
  }

  void add_set() {
    CLI::App& command = add_command("set", "Change a flow's parameters, and show what runs again",
                                    "  kubectl jobflow set training rate=0.01\n"
                                    "  kubectl jobflow set training rate=0.01 bar=0.8 --dry-run",
                                    [this] { return run_set(set_, where_, console_); });
    add_name(command, set_.name)->required();
    command.add_option("ASSIGNMENT", set_.params, "A parameter, as name=value")->type_name("")->take_all()->required();
    add_dry_run(command, set_.dry_run);
  }

  void add_retry() {
    CLI::App& command = add_command("retry", "Run the failed steps again, or the named ones, with their descendants",
                                    "  kubectl jobflow retry training\n"
                                    "  kubectl jobflow retry training prepare --dry-run",
                                    [this] { return run_retry(retry_, where_, console_); });
    add_name(command, retry_.name)->required();
    command.add_option("STEP", retry_.steps, "The steps (default: the failed ones)")->type_name("")->take_all();
    add_dry_run(command, retry_.dry_run);
    add_timeout(command, retry_.timeout, "How long to wait for the operator (default 15s)");
  }

  void add_suspend_and_resume() {
    CLI::App& suspend =
        add_command("suspend", "Start no more steps; running jobs go on", "  kubectl jobflow suspend training",
                    [this] { return run_suspend(suspend_, where_, console_); });
    add_name(suspend, suspend_.name)->required();
    CLI::App& resume = add_command("resume", "Let a suspended flow go on", "  kubectl jobflow resume training",
                                   [this] { return run_suspend(resume_, where_, console_); });
    add_name(resume, resume_.name)->required();
  }

  void add_logs() {
    CLI::App& command = add_command("logs", "Print the logs of a step's pods",
                                    "  kubectl jobflow logs training prepare -f\n"
                                    "  kubectl jobflow logs training prepare --attempt=1 --tail=20",
                                    [this] { return run_logs(logs_, where_, console_); });
    add_name(command, logs_.name)->required();
    command.add_option("STEP", logs_.step, "The step")->type_name("")->required();
    command.add_flag("-f,--follow", logs_.follow, "Wait for the step to start, and print until its job ends");
    command.add_option("-c,--container", logs_.container, "Only this container")->type_name("NAME");
    command.add_option("--attempt", logs_.attempt, "An earlier attempt, if its job still exists")->type_name("N");
    command.add_option("--tail", logs_.tail, "Only the last lines of each container")->type_name("N");
    command.add_flag("--timestamps", logs_.timestamps, "Start each line with its time");
  }

  void add_lint() {
    CLI::App& command = add_command("lint", "Check files for errors, with no cluster",
                                    "  kubectl jobflow lint -f training.yaml\n"
                                    "  kubectl jobflow lint -R -f flows/ -o json",
                                    [this] { return run_lint(lint_, console_); });
    add_files(command, lint_.files)->required();
    add_output(command, lint_.output, {{"text", Output::Text}, {"json", Output::Json}});
  }

  void add_graph() {
    CLI::App& command = add_command("graph", "Print a flow's graph for Mermaid or Graphviz",
                                    "  kubectl jobflow graph training\n"
                                    "  kubectl jobflow graph -f training.yaml -o dot | dot -Tsvg > training.svg",
                                    [this] { return run_graph(graph_, where_, console_); });
    add_name(command, graph_.name)->description("The flow, in the cluster or among those in the files");
    add_files(command, graph_.files);
    add_output(command, graph_.output, {{"mermaid", Output::Mermaid}, {"dot", Output::Dot}});
  }

  const Console& console_;
  CLI::App app_{"See a JobFlow, preview an edit, and repair a failure.", "kubectl jobflow"};
  std::map<const CLI::App*, std::function<int()>> actions_;
  ClusterOptions where_;
  GetOptions get_;
  PlanOptions plan_;
  RunOptions run_;
  SetOptions set_;
  RetryOptions retry_;
  SuspendOptions suspend_;
  SuspendOptions resume_{.suspend = false};
  LogsOptions logs_;
  LintOptions lint_;
  GraphOptions graph_;
};

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  const Console console;
  try {
    log::configure(log::Level::Warning, log::Format::Text);
    return CommandLine(console).run(reversed_arguments(argc, argv));
  } catch (const std::exception& error) {
    console.error(error.what());
    return EXIT_FAILURE;
  }
}

}  // namespace jobflow::cli
