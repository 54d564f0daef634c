// The name of the ControllerRevision that keeps the version of a JobTemplate for the items of one step.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "base/digest.hpp"

namespace jobflow::store {

// Existing pins go by this name, so it must not change. The UID keeps a flow from finding the pin of an earlier flow
// with the same name.
inline std::string template_pin_name(std::string_view flow_uid, std::string_view step) {
  constexpr std::size_t hash_length = 16;
  return "jobflow-template-" + digest(fmt::format("{}/{}", flow_uid, step), hash_length);
}

}  // namespace jobflow::store
