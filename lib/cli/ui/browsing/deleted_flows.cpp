#include "cli/ui/browsing/deleted_flows.hpp"

#include "cli/past/entries.hpp"
#include "store/fields.hpp"

namespace jobflow::cli::ui {

std::map<LiveObjects::Name, DeletedFlows::Flow>& DeletedFlows::flows() {
  if (std::exchange(decoded_revision_, entries_.revision()) == entries_.revision()) return flows_;
  flows_.clear();
  for (const auto& [name, entry] : entries_.objects()) {
    const std::optional<FoundFlow> found = deleted_flow_in(json::parse(entry.text));
    if (!found) continue;
    Flow& known = flows_[{name.first, store::text_at(json::at(found->object, "metadata"), "name")}];
    if (known.deleted <= found->deleted)
      known = {{.text = json::dump(found->object), .version = entry.version}, found->deleted.value_or(model::Time())};
  }
  return flows_;
}

}  // namespace jobflow::cli::ui
