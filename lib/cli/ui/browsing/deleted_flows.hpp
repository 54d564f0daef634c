// Follows the deleted flows that history still holds, by a watch of their HistoryEntries.
#pragma once

#include <map>
#include <string>

#include "cli/ui/browsing/live_objects.hpp"
#include "model/spec.hpp"

namespace jobflow::cli::ui {

class DeletedFlows {
 public:
  struct Flow {
    LiveObjects::Object object;
    model::Time deleted;
  };

  explicit DeletedFlows(Cluster& cluster) : entries_(cluster, history_entries, model::key::deleted_flow) {}

  void watch(const std::string& ns) { entries_.watch(ns); }
  std::uint64_t revision() const { return entries_.revision(); }
  // The last flow of each name. There are none for a user who may not read history.
  std::map<LiveObjects::Name, Flow>& flows();

 private:
  LiveObjects entries_;
  std::uint64_t decoded_revision_ = 0;
  std::map<LiveObjects::Name, Flow> flows_;
};

}  // namespace jobflow::cli::ui
