// Finds out, from the caches alone, which folders of artifacts are in use in one namespace.
#pragma once

#include "controller/artifacts/artifact_stores.hpp"
#include "controller/artifacts/folder_ledger.hpp"
#include "controller/cache/flow_cache.hpp"
#include "controller/cache/job_cache.hpp"
#include "controller/results/result_store.hpp"
#include "jobs/wiring/store_pods.hpp"

namespace jobflow::controller {

// An ArtifactStore, or the claim of one flow.
struct SurveyedStore {
  model::ArtifactLocation location;
  jobs::StoreOwner owner;
  const CachedStore* cached = nullptr;  // null for a flow's claim
  FolderUse use;
};

struct FolderSurvey {
  std::map<std::string, SurveyedStore> stores;  // by root
  // Why `needed` may lack some folders, so that nothing may be deleted. Empty if it is whole.
  std::string doubt;
  // Nothing may be deleted for a moment, because a cache or a stored record has yet to catch up.
  bool is_behind = false;
};

struct SurveySources {
  FlowCache& flows;
  const JobCache& jobs;
  const ResultStore& results;
  const ArtifactStores& stores;
};

// For a flow that ended before `swept_until`, it may skip old attempts' folders, which an earlier process has dealt
// with.
FolderSurvey survey_folders(const SurveySources& sources, const std::string& ns, model::Time swept_until);

using WrittenFolders = std::map<std::string, std::set<std::string>>;  // by the root of their store

// The folders that the attempts of one cached flow may have made.
WrittenFolders folders_written_by(const SurveySources& sources, const FlowKey& flow);

}  // namespace jobflow::controller
