// Flows and templates for tests, written as YAML.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "json/yaml.hpp"

namespace jobflow::testing {

inline json::Document from_yaml(std::string_view text) {
  return json::parse(json::dump(json::parse_yaml(text).at(0).value()));
}

// `spec` and `metadata` are the insides of YAML maps. The object is `flow`, in the namespace `team`.
inline json::Document object_with(std::string_view kind, std::string_view spec, std::string_view metadata = {}) {
  return from_yaml(fmt::format(
      "{{apiVersion: flow.volcano.sh/v1alpha1, kind: {}, spec: {{{}}}, metadata: {{name: flow, namespace: team, {}}}}}",
      kind, spec, metadata));
}

inline json::Document flow_with(std::string_view spec, std::string_view metadata = {}) {
  return object_with("JobFlow", spec, metadata);
}

// The field `flows` with steps s0, s1 and so on, each after the one before. `more` holds further fields of each.
inline std::string chain(std::size_t steps, std::string_view more = {}) {
  std::string text = fmt::format("flows: [{{name: s0, {}}}", more);
  for (std::size_t index = 1; index < steps; ++index) {
    text += fmt::format(", {{name: s{}, dependsOn: {{targets: [s{}]}}, {}}}", index, index - 1, more);
  }
  return text + "]";
}

inline std::string repeated(std::string_view text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

}  // namespace jobflow::testing
