#include "helper/instructions.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace jobflow::helper {
namespace {

// In the order of Verb.
constexpr auto verbs = std::to_array<std::string_view>({"prepare", "fetch", "run", "upload", "sweep", "wait", "pack"});

template <class Field>
using Flag = std::pair<std::string_view, Field Instructions::*>;

constexpr auto texts = std::to_array<Flag<std::string>>({{"--message", &Instructions::message_path},
                                                         {"--message-limit", &Instructions::message_limit},
                                                         {"--install", &Instructions::install_path},
                                                         {"--signals", &Instructions::signal_folder},
                                                         {"--endpoint", &Instructions::endpoint}});
constexpr auto switches = std::to_array<Flag<bool>>({{"--sole-pod", &Instructions::sole_pod},
                                                     {"--restarts", &Instructions::restarts},
                                                     {"--may-restart", &Instructions::may_restart}});
constexpr auto transfers = std::to_array<Flag<std::vector<Transfer>>>(
    {{"--input", &Instructions::inputs}, {"--artifact", &Instructions::artifacts}});

// Null if the table lacks the flag.
template <class Field, std::size_t Size>
Field* field_for(const std::array<Flag<Field>, Size>& table, std::string_view flag, Instructions& instructions) {
  const auto* const found = std::ranges::find(table, flag, &Flag<Field>::first);
  return found == table.end() ? nullptr : &(instructions.*found->second);
}

}  // namespace

std::vector<std::string> to_arguments(const Instructions& instructions) {
  const Instructions defaults;
  std::vector<std::string> words = {std::string(verbs.at(static_cast<std::size_t>(instructions.verb)))};
  const auto add = [&](const auto&... more) { (words.emplace_back(more), ...); };
  for (const auto& [flag, field] : texts) {
    if (instructions.*field != defaults.*field) add(flag, instructions.*field);
  }
  for (const auto& [flag, field] : switches) {
    if (instructions.*field) add(flag);
  }
  for (const auto& [flag, field] : transfers) {
    for (const Transfer& each : instructions.*field) add(flag, each.step, each.place, each.folder);
  }
  for (const OutputPath& output : instructions.outputs) add("--output", output.name, output.path);
  for (const std::string& folder : instructions.folders) add("--folder", folder);
  add("--");
  words.insert(words.end(), instructions.command.begin(), instructions.command.end());
  return words;
}

Instructions from_arguments(std::span<const std::string> words) {
  const auto take = [&]() -> const std::string& {
    if (words.empty()) throw std::invalid_argument("the arguments end too early");
    return std::exchange(words, words.subspan(1)).front();
  };
  const std::string& verb = take();
  const auto* const known = std::ranges::find(verbs, verb);
  if (known == verbs.end()) throw std::invalid_argument("unknown verb " + verb);

  Instructions result{.verb = static_cast<Verb>(known - verbs.begin())};
  for (std::string flag = take(); flag != "--"; flag = take()) {
    if (std::string* text = field_for(texts, flag, result)) {
      *text = take();
    } else if (bool* is_set = field_for(switches, flag, result)) {
      *is_set = true;
    } else if (std::vector<Transfer>* list = field_for(transfers, flag, result)) {
      list->push_back({take(), take(), take()});
    } else if (flag == "--output") {
      result.outputs.push_back({take(), take()});
    } else if (flag == "--folder") {
      result.folders.push_back(take());
    } else {
      throw std::invalid_argument("unknown flag " + flag);
    }
  }
  result.command.assign(words.begin(), words.end());
  return result;
}

}  // namespace jobflow::helper
