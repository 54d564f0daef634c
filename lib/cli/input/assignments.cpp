#include "cli/input/assignments.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <vector>

#include "json/hash.hpp"
#include "model/errors.hpp"

namespace jobflow::cli {
namespace {

std::string known_names(const json::Value& declared) {
  std::vector<std::string_view> names;
  for (const auto& param : json::members(declared)) names.push_back(json::text(param.name));
  return names.empty() ? "it has none" : fmt::format("it has {}", fmt::join(names, ", "));
}

// A number counts only if it would be put into a job as it was typed: 1.10 must not become 1.1.
bool keeps_type(const json::Value& before, const json::Value& typed, std::string_view text) {
  if (before.IsArray()) return typed.IsArray() && !json::too_deep(typed);
  return !before.IsString() && (typed.IsNumber() || typed.IsBool()) && json::canonical(typed) == text;
}

json::Document parse_or_null(std::string_view text) try { return json::parse(text); } catch (const json::ParseError&) {
  return {};
}

}  // namespace

void assign_params(std::span<const std::string> assignments, const json::Value& declared, json::Editor params) {
  for (const std::string_view assignment : assignments) {
    const std::size_t sign = assignment.find('=');
    if (sign == std::string_view::npos)
      throw std::runtime_error(fmt::format("{} is not name=value", model::shown(assignment)));
    const std::string_view name = assignment.substr(0, sign);
    const std::string_view text = assignment.substr(sign + 1);
    const json::Value& before = json::at(declared, name);
    if (before.IsNull())
      throw std::runtime_error(
          fmt::format("the flow has no parameter {}; {}", model::shown(name), known_names(declared)));
    const json::Document typed = parse_or_null(text);
    if (before.IsArray() && !typed.IsArray()) {
      throw std::runtime_error(fmt::format(R"(parameter {0} is a list, so write it as JSON: '{0}=["a","b"]')", name));
    }
    if (keeps_type(before, typed, text)) {
      params.copy(name, typed);
    } else {
      params.set(name, text);
    }
  }
}

}  // namespace jobflow::cli
