// What has changed in a node itself since its run started, whatever its targets did.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/expand/nodes.hpp"
#include "plan/pass.hpp"

namespace jobflow::plan {

// Each cause follows "because".
class OwnChanges {
 public:
  OwnChanges(const Pass& pass, const Nodes& nodes);

  std::optional<std::string> of_definition(NodeIndex index) const;
  // Of a node that has failed, or waits for a retry. It then runs again under every policy.
  std::optional<std::string> fix_of_failure(NodeIndex index) const;
  // Of an attempt that has never been Running, and so loses nothing.
  std::optional<std::string> of_pending_placement(NodeIndex index) const;

 private:
  std::optional<std::string> change_from(const model::Definition& recorded, NodeIndex index) const;
  std::optional<std::string> of_placement(const model::Definition& recorded, NodeIndex index) const;
  std::string blame(NodeIndex index, std::string otherwise) const;

  const Pass& pass_;
  const Nodes& nodes_;
  const std::vector<std::string> changed_params_;
};

inline constexpr std::string_view template_changed = "its JobTemplate changed";

}  // namespace jobflow::plan
