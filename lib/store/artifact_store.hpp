// An ArtifactStore object. Its status is a stored format.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "json/json.hpp"
#include "model/flow.hpp"
#include "model/pipeline/artifacts.hpp"
#include "model/status.hpp"

namespace jobflow::store {

// For each folder below a store's root that may exist: since when nothing has needed it, if that is so.
using FolderTimes = std::map<std::string, std::optional<model::Time>>;

struct ArtifactStore {
  std::string ns;
  std::string name;
  std::string uid;
  std::int64_t generation = 0;
  std::string claim_name;  // empty for a bucket
  model::Duration keep_for{};
  model::ArtifactLocation location;  // of a claim, without what only the claim itself tells
};

struct ArtifactStoreStatus {
  std::int64_t observed_generation = 0;
  model::Note problem;  // with no reason while the store is ready
  std::optional<model::Time> since;
  FolderTimes folders;

  bool operator==(const ArtifactStoreStatus&) const = default;
};

ArtifactStore read_artifact_store(const json::Value& object);
// Adds what the store's PersistentVolumeClaim tells.
void add_claim(model::ArtifactLocation& location, const json::Value& claim);

ArtifactStoreStatus read_artifact_store_status(const json::Value& object);
std::string artifact_store_status_patch(const ArtifactStoreStatus& status, std::uint64_t version);

// The claim that a flow gets where there is no store. A child flow shares that of its tree.
model::ArtifactLocation own_claim_of(const model::Flow& flow);

}  // namespace jobflow::store
