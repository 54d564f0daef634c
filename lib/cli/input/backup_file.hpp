// Reads the file that `kubectl jobflow backup` prints.
#pragma once

#include <string>

#include "json/json.hpp"
#include "kube/resource.hpp"

namespace jobflow::cli {

inline constexpr kube::Resource template_pins{"apps/v1", "controllerrevisions"};
inline constexpr std::string_view template_pin_kind = "ControllerRevision";

// Reads a List whose items are of the kinds that a backup holds, and have a name, a namespace and a UID. Unlike a
// manifest, it may be of any size. The path "-" stands for standard input. Throws with a message for the user.
json::Document read_backup(const std::string& path);

}  // namespace jobflow::cli
