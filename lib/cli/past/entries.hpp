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

struct SavedAttempt {
  store::AttemptHistory attempt;
  model::Time end;
};

// Returns nothing if the attempt was not saved, or the user may not read history.
std::optional<SavedAttempt> find_saved_attempt(Cluster& cluster, const std::string& flow_uid, model::NodeId node,
                                               model::Attempt attempt);

struct FoundFlow {
  json::Document object;
  std::optional<model::Time> deleted;  // set if only its history is left
};

// Returns nothing unless the entry holds a deleted flow. A flow that was too large to save has only its metadata.
std::optional<FoundFlow> deleted_flow_in(const json::Value& entry);
// Lists each deleted flow once, in the order of deletion. An empty namespace or name stands for all. Throws
// RequestError.
std::vector<FoundFlow> list_deleted_flows(Cluster& cluster, std::string_view ns, std::string_view name = {});
// Returns the last deleted flow that had this name. Returns nothing if there is none, or the user may not read history.
std::optional<FoundFlow> find_deleted_flow(Cluster& cluster, std::string_view name);
// The flow that has this name now, or else the last that had it. Throws if there is neither.
FoundFlow get_flow_or_history(Cluster& cluster, std::string_view name);

}  // namespace jobflow::cli
