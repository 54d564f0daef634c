// Reads an ArtifactStore, and writes its status. Later releases read that status, so its form must not change.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "json/json.hpp"
#include "model/flow.hpp"
#include "model/pipeline/artifacts.hpp"
#include "model/status.hpp"

namespace jobflow::store {

// For each folder that may exist below a store's root, the time since which it has been unused. Empty while in use.
using FolderTimes = std::map<std::string, std::optional<model::Time>>;

struct ArtifactStore {
  std::string ns;
  std::string name;
  std::string uid;
  std::int64_t generation = 0;
  std::string claim_name;  // empty for a bucket
  model::Duration keep_for{};
  model::ArtifactLocation location;  // for a claim, incomplete until add_claim() is called
};

struct ArtifactStoreStatus {
  std::int64_t observed_generation = 0;
  model::Note problem;  // with no reason while the store is ready
  std::optional<model::Time> since;
  FolderTimes folders;

  bool operator==(const ArtifactStoreStatus&) const = default;
};

ArtifactStore read_artifact_store(const json::Value& object);
// Completes the location with the UID and the access modes of the store's PersistentVolumeClaim.
void add_claim(model::ArtifactLocation& location, const json::Value& claim);

ArtifactStoreStatus read_artifact_store_status(const json::Value& object);
std::string artifact_store_status_patch(const ArtifactStoreStatus& status, std::uint64_t version);

// The location of the claim that a flow gets if it uses no store. A child flow shares the claim of its root flow.
model::ArtifactLocation own_claim_of(const model::Flow& flow);

}  // namespace jobflow::store
