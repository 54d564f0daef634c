// Reads HistoryEntry objects. A cluster that lacks their CRD has none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/cluster/stored_flow.hpp"
#include "store/history_entry.hpp"

namespace jobflow::cli {

// The entries of the flows that have had this name in one tree, the oldest first. Throws RequestError.
std::vector<store::HistoryEntry> list_entries(Cluster& cluster, std::string_view flow, std::string_view root_uid);

// Empty too if the user may not read history.
std::optional<store::AttemptHistory> find_saved_attempt(Cluster& cluster, const std::string& flow_uid,
                                                        model::NodeId node, model::Attempt attempt);

struct FoundFlow {
  json::Document object;
  std::optional<model::Time> deleted;  // if only its history is left
};

// Empty unless the entry keeps a deleted flow. One that was too large to keep has only its name.
std::optional<FoundFlow> deleted_flow_in(const json::Value& entry);
// Each flow once, the oldest first. An empty namespace or name stands for all. Throws RequestError.
std::vector<FoundFlow> list_deleted_flows(Cluster& cluster, std::string_view ns, std::string_view name = {});
// The last that had this name. Empty too if the user may not read history.
std::optional<FoundFlow> find_deleted_flow(Cluster& cluster, std::string_view name);
// The flow that has this name now, or else the last that had it. Throws if there is neither.
FoundFlow get_flow_or_history(Cluster& cluster, std::string_view name);

}  // namespace jobflow::cli
