// The flags that several commands share. They are inline, since each file that includes CLI11 is slow to compile.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "base/time.hpp"
#include "cli/commands/commands.hpp"

namespace jobflow::cli {

using Formats = std::vector<std::pair<std::string, Output>>;

// Also takes a name as `kubectl get -o name` prints it.
inline std::string flow_name(const std::string& argument) {
  std::string name = argument;
  for (const std::string_view kind : {"jobflow.flow.volcano.sh/", "jobflows/", "jobflow/", "jf/"}) {
    if (argument.starts_with(kind)) name = argument.substr(kind.size());
  }
  if (name.empty() || name.starts_with('.'))
    throw CLI::ValidationError(fmt::format("\"{}\" is no flow's name", argument));
  return name;
}

inline CLI::Option* add_name(CLI::App& command, std::string& name) {
  const auto store = [&name](const std::string& argument) { name = flow_name(argument); };
  return command.add_option_function<std::string>("NAME", store, "The flow")->type_name("");
}

inline CLI::Option* add_files(CLI::App& command, FileOptions& files) {
  CLI::Option* paths = command.add_option("-f,--filename", files.paths, "A file, a folder, or - for standard input");
  command.add_flag("-R,--recursive", files.recursive, "Read the folders inside a folder too");
  return paths->type_name("PATH")->allow_extra_args(false)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

inline void add_output(CLI::App& command, Output& output, const Formats& formats) {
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

inline CLI::Option* add_timeout(CLI::App& command, std::chrono::milliseconds& timeout, const std::string& help) {
  const auto store = [&timeout](const std::string& text) {
    const auto duration = parse_duration(text);
    if (!duration)
      throw CLI::ValidationError("--timeout", fmt::format("\"{}\" is no duration, such as 30s or 5m", text));
    timeout = *duration;
  };
  return command.add_option_function<std::string>("--timeout", store, help)->type_name("DURATION");
}

inline void add_dry_run(CLI::App& command, bool& dry_run) {
  const std::map<std::string, bool> as_kubectl = {
      {"true", true}, {"client", true}, {"server", true}, {"false", false}, {"none", false}};
  command.add_flag("--dry-run", dry_run, "Only show what would run")
      ->transform(CLI::Transformer(as_kubectl).description(""));
}

inline void add_cluster_flags(CLI::App& app, ClusterOptions& where) {
  app.add_option("-n,--namespace", where.ns, "The namespace (default: the context's)")->type_name("NAME");
  app.add_option("--context", where.context, "The kubeconfig context")->type_name("NAME");
  app.add_option("--kubeconfig", where.kubeconfig, "The kubeconfig file")->type_name("PATH");
  const auto fits_header = [](const std::string& name) {
    return printable(name) == name ? "" : "may not hold control characters";
  };
  CLI::Option* user = app.add_option("--as", where.as, "The user to act as")->type_name("NAME")->check(fits_header);
  app.add_option("--as-group", where.as_groups, "A group to act as")
      ->type_name("NAME")
      ->check(fits_header)
      ->needs(user)
      ->allow_extra_args(false)
      ->take_all();
  const auto store_timeout = [&where](const std::string& text) {
    // As in kubectl, a bare number counts seconds.
    const auto timeout = parse_duration(text.find_first_not_of("0123456789") == std::string::npos ? text + "s" : text);
    if (!timeout)
      throw CLI::ValidationError("--request-timeout", fmt::format("\"{}\" is no duration, such as 30s or 5m", text));
    where.request_timeout = *timeout;
  };
  app.add_option_function<std::string>("--request-timeout", store_timeout,
                                       "How long one request may take (default 40s)")
      ->type_name("DURATION");
}

}  // namespace jobflow::cli
