// What has changed in a node itself since its run started, whatever its targets did.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

// Each function names the change in words that can follow "because", or returns nothing if there is none.
class OwnChanges {
 public:
  explicit OwnChanges(const Pass& pass);

  std::optional<std::string> of_definition(const Node& node) const;
  // Finds a change to a node that has failed or waits for a retry. Such a fix reruns it under every update policy.
  std::optional<std::string> fix_of_failure(const Node& node) const;
  // Finds a change of placement for an attempt that has never been Running, and so loses nothing by being replaced.
  std::optional<std::string> of_pending_placement(const Node& node) const;

 private:
  std::optional<std::string> change_from(const model::Definition& recorded, const model::Step& step) const;
  std::optional<std::string> of_placement(const model::Definition& recorded, const model::Step& step) const;
  std::string blame(const model::Step& step, std::string otherwise) const;

  const Pass& pass_;
  const std::vector<std::string> changed_params_;
};

inline constexpr std::string_view template_changed = "its JobTemplate changed";
inline constexpr std::string_view config_map_changed = "a ConfigMap that it reads changed";

// Returns template_changed or config_map_changed, whichever has happened since the node's run started.
std::string source_change(const model::NodeRecord& node);

}  // namespace jobflow::plan
