#include "cli/commands/syntax/completion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "cli/cluster/stored_flow.hpp"

namespace jobflow::cli {
namespace {

constexpr int offer_files = 0;
constexpr int offer_no_files = 4;
constexpr int also_add_no_space = 6;

// What stands before the word that is being typed.
struct Typed {
  const CommandSyntax* command = nullptr;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> flags;
  std::string open_flag;  // the word is its value
};

Typed read_words(const std::vector<CommandSyntax>& commands, const std::vector<std::string>& words) {
  Typed typed;
  for (const std::string& word : words) {
    // Before a command only the flags of the cluster can stand, which every command has.
    const std::vector<FlagSyntax>& flags = (typed.command != nullptr ? *typed.command : commands.front()).flags;
    const auto flag = std::ranges::find(flags, word, &FlagSyntax::name);
    if (!typed.open_flag.empty()) {
      typed.flags[std::exchange(typed.open_flag, "")] = word;
    } else if (word.starts_with('-')) {
      if (flag != flags.end() && flag->takes_value) typed.open_flag = word;
      if (const auto sign = word.find('='); sign != std::string::npos)
        typed.flags[word.substr(0, sign)] = word.substr(sign + 1);
    } else if (typed.command != nullptr) {
      typed.arguments.push_back(word);
    } else if (const auto command = std::ranges::find(commands, word, &CommandSyntax::name);
               command != commands.end()) {
      typed.command = &*command;
    }
  }
  return typed;
}

std::vector<std::string> names_in(Cluster& cluster, const std::string& collection) {
  const json::Document list = cluster.call(
      {.target = collection, .accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"});
  std::vector<std::string> names;
  for (const json::Value& item : json::items(json::at(list, "items")))
    names.emplace_back(json::text(json::at(item, "metadata", "name")));
  return names;
}

std::vector<std::string> ask_cluster(Typed typed) try {
  const bool wants_namespace = typed.open_flag == "-n" || typed.open_flag == "--namespace";
  const Completion offers = typed.command != nullptr ? typed.command->completion : Completion();
  const bool wants_name = offers.names != nullptr && typed.open_flag == offers.name_flag && typed.arguments.empty();
  const bool wants_part = offers.parts && typed.open_flag.empty() && !typed.arguments.empty() &&
                          (offers.repeats || typed.arguments.size() == 1);
  if (!wants_namespace && !wants_name && !wants_part) return {};
  Cluster cluster({.kubeconfig = typed.flags["--kubeconfig"],
                   .context = typed.flags["--context"],
                   .ns = typed.flags[typed.flags.contains("-n") ? "-n" : "--namespace"],
                   .request_timeout = std::chrono::seconds(3)});
  if (wants_namespace) return names_in(cluster, "/api/v1/namespaces");
  if (wants_part) return offers.parts(view_any_flow(get_flow(cluster, typed.arguments.front())));
  return names_in(cluster, offers.names->collection(cluster.ns()));
} catch (const std::exception&) {
  return {};
}

bool wants_path(const Typed& typed, std::string_view start) {
  if (!typed.open_flag.empty())
    return typed.open_flag == "-f" || typed.open_flag == "--filename" || typed.open_flag == "--kubeconfig";
  return typed.arguments.size() == 2 && typed.command->completion.ends_with_path && !start.starts_with('-');
}

}  // namespace

std::vector<std::string> all_steps(const FlowView& flow) {
  return steps_where([](const StepView& /*step*/) { return true; })(flow);
}

FlowParts steps_where(bool (*test)(const StepView&)) {
  return [test](const FlowView& flow) {
    std::vector<std::string> names;
    for (const StepView& step : flow.steps) {
      if (test(step)) names.push_back(step.name);
    }
    return names;
  };
}

std::string complete(const std::vector<CommandSyntax>& commands, std::vector<std::string> words) {
  const std::string start = words.empty() ? "" : words.back();
  if (!words.empty()) words.pop_back();
  const Typed typed = read_words(commands, words);
  if (wants_path(typed, start)) return fmt::format(":{}\n", offer_files);

  std::string text;
  const auto offer = [&](const std::string& candidate, std::string_view summary = {}) {
    if (candidate.starts_with(start))
      text += fmt::format("{}{}{}\n", printable(candidate), summary.empty() ? "" : "\t", summary);
  };
  if (typed.command == nullptr && typed.open_flag.empty()) {
    for (const CommandSyntax& command : commands) offer(command.name, command.summary);
  } else if (start.starts_with('-') && typed.open_flag.empty()) {
    for (const FlagSyntax& flag : typed.command->flags) offer(flag.name);
  } else {
    for (const std::string& name : ask_cluster(typed)) offer(name);
  }
  return fmt::format("{}:{}\n", text, text.ends_with("=\n") ? also_add_no_space : offer_no_files);
}

}  // namespace jobflow::cli
