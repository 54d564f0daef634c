// Follows paths such as region[value=eu]/load, which name a step inside sub-flows.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "cli/cluster/stored_items.hpp"

namespace jobflow::cli {

struct PathStart {
  std::string first;  // a step or an item
  std::string rest;   // empty if that is all
};
// Splits off the first part of the path. A slash among an item's values does not count. Throws if a part is empty.
PathStart split_path(std::string_view path);

// Thrown when a path leads through a step whose child flow has been deleted.
struct ChildIsGone : std::runtime_error {
  ChildIsGone(const std::string& step, std::string child_name, std::string rest_of_path);
  std::string child;
  std::string rest;
};

// Returns nothing if the child is gone, or another flow has taken its name.
std::optional<json::Document> find_child(Cluster& cluster, std::string_view parent_uid, const std::string& name);

struct Reached {
  json::Document flow;
  std::string path;  // the way to this flow, such as "region[value=eu]/"; empty for the first flow
  std::string rest;  // the rest of the path, which names something in this flow
};
// With Enter::Last, a path that ends at a sub-flow leads into it, and leaves no rest.
enum class Enter : bool { AllButLast, Last };
// Follows the path down through child flows. Throws ChildIsGone, or another error with a message for the user.
Reached follow_path(Cluster& cluster, json::Document flow, std::string_view path, Enter enter = Enter::AllButLast);

}  // namespace jobflow::cli
