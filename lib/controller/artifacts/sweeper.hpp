// Deletes the artifacts that nothing needs any more. The operator cannot reach the files itself, so it starts a Job
// with a list of folders, one at a time for each store.
#pragma once

#include "controller/artifacts/folder_survey.hpp"

namespace jobflow::controller {

// The least time for which a folder is unused before it is deleted. A cached result whose lookup is older than half of
// this is looked up again, so no step reuses a result whose folder is being deleted.
inline constexpr model::Duration least_keep_for = std::chrono::seconds(10);

class Sweeper {
 public:
  Sweeper(const Context& context, const SurveySources& sources, ArtifactStores& stores)
      : context_(context), sources_(sources), stores_(stores) {}

  // Has the next poll() look at the namespace, since the folders in use there may have changed.
  void note_change(const std::string& ns) { next_looks_[ns] = model::Time(); }
  // Call just before the flow leaves the cache. After that nothing names the folders of its last attempts.
  void note_leaving(const FlowKey& flow);
  // Call every few seconds, once every cache is current.
  void poll();

 private:
  // The state of one store's clean-up.
  struct Sweep {
    FolderLedger ledger;
    bool has_job = false;
    bool busy = false;
    std::uint32_t failures = 0;
    model::Time not_before;
    model::Note problem;
  };
  using Key = std::pair<std::string, std::string>;  // the namespace and the store's root

  void look_at(const std::string& ns);
  void look_again(const std::string& ns, model::Time time);
  void advance(const Key& key, Sweep& sweep, const SurveyedStore& store);
  void follow_job(const Key& key, Sweep& sweep, const SurveyedStore& store);
  void fail(Sweep& sweep, std::string message) const;
  void send(const Key& key, kube::Request request, std::function<void(Sweep&, const kube::Response&)> done);

  const Context& context_;
  const SurveySources sources_;
  ArtifactStores& stores_;
  std::optional<model::Time> leading_since_;
  std::map<std::string, model::Time> next_looks_;      // by namespace
  std::map<std::string, WrittenFolders> left_behind_;  // by namespace, until the next look there
  std::map<Key, Sweep> sweeps_;
};

}  // namespace jobflow::controller
