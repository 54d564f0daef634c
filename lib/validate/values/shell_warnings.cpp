#include "validate/values/shell_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"
#include "model/values/reference.hpp"
#include "validate/syntax.hpp"

namespace jobflow::validate {
namespace {

bool is_shell(std::string_view program) {
  constexpr std::array<std::string_view, 6> shells = {"sh", "bash", "dash", "ash", "zsh", "ksh"};
  return std::ranges::find(shells, program.substr(program.rfind('/') + 1)) != shells.end();
}

bool takes_script(std::string_view flag) {
  return flag.starts_with('-') && !flag.starts_with("--") && flag.find('c') != std::string_view::npos;
}

std::optional<model::Reference> first_made_value(std::string_view text) {
  using enum model::Reference::Kind;
  while (const auto reference = model::take_reference(text)) {
    if (reference->kind == Output || reference->kind == ItemValue || reference->kind == Results) return reference;
  }
  return std::nullopt;
}

// The words after the script are its arguments, and stay text.
void check_container(const json::Value& container, const std::string& path, model::Errors& warnings) {
  bool in_shell = false;
  bool script_follows = false;
  for (const std::string_view list : {"command", "args"}) {
    const auto words = json::items(json::at(container, list));
    for (std::size_t index = 0; index < words.size(); ++index) {
      const std::string_view word = json::text(words[index]);
      if (!script_follows || word.starts_with('-')) {
        script_follows = script_follows || (in_shell && takes_script(word));
        in_shell = in_shell || is_shell(word);
        continue;
      }
      if (const auto output = first_made_value(word)) {
        warnings.push_back({model::ErrorType::Invalid, fmt::format("{}.{}[{}]", path, list, index), "",
                            fmt::format("the shell would run {} as code; pass it through env",
                                        shorten(output->text, max_label_length))});
      }
      return;
    }
  }
}

void search(const json::Value& value, const std::string& path, model::Errors& warnings) {
  if (warnings.size() >= model::max_errors) return;
  check_container(value, path, warnings);
  for (const auto& member : json::members(value)) {
    if (!member.value.IsObject() && !member.value.IsArray()) continue;
    search(member.value, fmt::format("{}.{}", path, shorten(json::text(member.name), max_label_length)), warnings);
  }
  const auto items = json::items(value);
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (items[index].IsObject()) search(items[index], fmt::format("{}[{}]", path, index), warnings);
  }
}

}  // namespace

model::Errors shell_warnings(const json::Value& flow) {
  const json::Value& steps = json::at(flow, "spec", "flows");
  const auto has_values = [](const json::Value& step) {
    return !json::at(step, "outputs").IsNull() || !json::at(step, "forEach").IsNull();
  };
  model::Errors warnings;
  if (std::ranges::any_of(json::items(steps), has_values) && !json::too_deep(steps))
    search(steps, "spec.flows", warnings);
  return warnings;
}

}  // namespace jobflow::validate
