// Keeps values from becoming shell code.
//
// Whether a value lands in a script shows only in the finished container, where it can no longer be told from the text
// around it. So the container is built once more, with a mark in place of each value that a shell could run.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "json/json.hpp"
#include "model/pipeline/reference.hpp"
#include "model/pipeline/short_form.hpp"

namespace jobflow::values {

// Whether the value may be pasted into a script: it is a plain word, or a parameter made of plain words.
bool is_safe_in_script(const model::Reference& reference, std::string_view value);

// Wraps `values` so that each value which is not safe in a script is replaced by a mark.
model::Resolve with_unsafe_values_marked(model::Resolve values);

struct UnsafeScript {
  std::string path;  // in the container: args[0], or readinessProbe.exec.command[2]
  std::string cause;
};

// Finds a mark that a shell's -c would get in its script, directly or as the kubelet's $(VARIABLE). The two maps hold
// variables that the container is still to be given, before and after its own.
std::optional<UnsafeScript> find_unsafe_script(const json::Value& container, const model::TextMap& env_before = {},
                                               const model::TextMap& env_after = {});

}  // namespace jobflow::values
