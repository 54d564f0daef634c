// What has changed in a node itself since its run started, whatever its targets did.
#pragma once

#include "plan/expand/nodes.hpp"

namespace jobflow::plan {

// Each of these names the change in words that follow "because", or gives nothing if there is none.
class OwnChanges {
 public:
  explicit OwnChanges(const Pass& pass);

  std::optional<std::string> of_definition(const Node& node) const;
  // A change of a node that has failed, or waits for a retry. It then runs again under every policy.
  std::optional<std::string> fix_of_failure(const Node& node) const;
  // A new placement for an attempt that has never been Running, and so loses nothing by being replaced.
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

// Says which of those two has happened since the run started.
std::string source_change(const model::NodeRecord& node);

}  // namespace jobflow::plan
