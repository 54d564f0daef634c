// Watches the ArtifactStores, reads the claims that they name, and writes their statuses.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "controller/cache/watch_set.hpp"
#include "store/artifact_store.hpp"

namespace jobflow::controller {

inline constexpr kube::Resource store_resource{model::flow_group_version, "artifactstores"};

struct CachedStore {
  store::ArtifactStore store;
  std::optional<model::ArtifactLocation> location;  // empty until the store can be used
  model::Note claim_problem;
  store::ArtifactStoreStatus status;  // as the server has it
  kube::Version version = 0;
  Epoch seen = 0;
  Instant next_claim_read;
  bool is_writing = false;
};

class ArtifactStores {
 public:
  // `changed` is given the namespace of a store that has come, gone or changed.
  ArtifactStores(const Context& context, std::function<void(const std::string& ns)> changed)
      : context_(context), changed_(std::move(changed)) {}

  // Call once this process leads.
  void start();
  // Call every few seconds, to read the claims again. With `looks_for_crd` it also looks for the CRD, if that was
  // missing.
  void poll(bool looks_for_crd);

  bool synced() const { return watch_ && watch_->synced(); }
  const CachedStore* find(const std::string& ns, const std::string& name) const;
  std::vector<const CachedStore*> in_namespace(const std::string& ns) const;

  // Writes the store's status if it has changed. `problem` says why unused folders cannot be deleted, if they cannot.
  void report(const CachedStore& cached, const model::Note& problem, store::FolderTimes folders);

 private:
  using Name = std::pair<std::string, std::string>;  // with its namespace first

  void on_changed(const json::Value& object, Epoch epoch);
  void on_listed(const Listed& list);
  void read_claim(CachedStore& cached);
  // Null once the store is gone, or another has its name.
  CachedStore* find_same(const store::ArtifactStore& store);

  const Context& context_;
  std::function<void(const std::string&)> changed_;
  std::map<Name, CachedStore> stores_;
  std::unique_ptr<WatchSet> watch_;
};

}  // namespace jobflow::controller
