#include "cli/commands/syntax/flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/time.hpp"

namespace jobflow::cli {
namespace {

std::chrono::milliseconds duration_of(std::string_view flag, const std::string& text) {
  const auto duration = parse_duration(text);
  if (!duration) throw std::invalid_argument(fmt::format("{}: \"{}\" is no duration, such as 30s or 5m", flag, text));
  return *duration;
}

}  // namespace

std::string flow_name(const std::string& argument) {
  std::string name = argument;
  for (const std::string_view kind : {"jobflow.flow.volcano.sh/", "jobflows/", "jobflow/", "jf/"}) {
    if (argument.starts_with(kind)) name = argument.substr(kind.size());
  }
  if (name.empty() || name.starts_with('.'))
    throw std::invalid_argument(fmt::format("\"{}\" is no flow's name", argument));
  return name;
}

Flag add_name(Command& command, std::string& name, const std::string& help) {
  command.completion().names = &job_flows;
  return command.option({"NAME", "", help}, [&name](const std::string& argument) { name = flow_name(argument); });
}

Flag add_files(Command& command, FileOptions& files) {
  const Flag paths = command.texts({"-f,--filename", "PATH", "A file, a folder, or - for standard input"}, files.paths);
  command.flag("-R,--recursive", files.recursive, "Read the folders inside a folder too");
  return paths;
}

void add_output(Command& command, Output& output, const std::vector<std::pair<std::string, Output>>& formats) {
  std::string choices;
  for (const auto& format : formats) choices += (choices.empty() ? "" : ", ") + format.first;
  const std::string help = fmt::format("One of: {} (default {})", choices, formats.front().first);
  command.option({"-o,--output", "FORMAT", help}, [&output, formats, choices](const std::string& name) {
    const auto format = std::ranges::find(formats, name, &std::pair<std::string, Output>::first);
    if (format == formats.end())
      throw std::invalid_argument(fmt::format("--output: \"{}\" is not one of: {}", name, choices));
    output = format->second;
  });
}

Flag add_timeout(Command& command, std::chrono::milliseconds& timeout, const std::string& help) {
  return command.option({"--timeout", "DURATION", help},
                        [&timeout](const std::string& text) { timeout = duration_of("--timeout", text); });
}

void add_watch(Command& command, bool& watch, std::chrono::milliseconds& timeout) {
  const Flag flag = command.flag("-w,--watch", watch, "Follow the flow until it ends; exit with 1 if it fails");
  add_timeout(command, timeout, "Give up watching after this long").needs(flag);
}

void add_dry_run(Command& command, bool& dry_run) {
  command.flag("--dry-run", dry_run, "Only show what would run")
      .with_words({"true", "client", "server"}, {"false", "none"});
}

void add_log_url(Command& command, std::string& text) {
  command.text({"--log-url", "TEMPLATE",
                "A link to your log search for each attempt, with $(namespace), $(flow), $(step), $(job), $(pod), "
                "$(start), $(end), $(startMs) or $(endMs) (default: JOBFLOW_LOG_URL)"},
               text);
}

void add_cluster_flags(Command command, ClusterOptions& where) {
  command.text({"-n,--namespace", "NAME", "The namespace (default: the context's)"}, where.ns);
  command.text({"--context", "NAME", "The kubeconfig context"}, where.context);
  command.text({"--kubeconfig", "PATH", "The kubeconfig file"}, where.kubeconfig);
  const Flag user = command.text({"--as", "NAME", "The user to act as"}, where.as).printable_only();
  command.texts({"--as-group", "NAME", "A group to act as"}, where.as_groups).printable_only().needs(user);
  command.option({"--request-timeout", "DURATION", "How long one request may take (default 40s)"},
                 [&where](const std::string& text) {
                   // As in kubectl, a bare number counts seconds.
                   const bool is_bare = !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
                   where.request_timeout = duration_of("--request-timeout", is_bare ? text + "s" : text);
                 });
}

}  // namespace jobflow::cli
