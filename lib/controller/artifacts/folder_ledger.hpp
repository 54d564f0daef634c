// Decides which folders of one store may be deleted. It does no I/O. Every path is below the store's root: the folder
// of a flow, or that of one attempt inside it.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "store/artifact_store.hpp"

namespace jobflow::controller {

// Which folders of the store the namespace's flows, jobs and stored results use at one moment.
struct FolderUse {
  std::set<std::string> flows;    // the folders of the flows that exist and keep their artifacts here
  std::set<std::string> written;  // the folders that those flows' attempts may have made
  std::set<std::string> needed;   // the folders that a record or a result names, or that a job writes to
  // When the oldest job that has inputs and still runs was created. It may read any folder that was needed then.
  std::optional<model::Time> oldest_reader;

  bool needs(const std::string& folder) const;
};

class FolderLedger {
 public:
  explicit FolderLedger(store::FolderTimes stored = {}) : folders_(std::move(stored)) {}

  void update(const FolderUse& use, model::Time now);
  // Call in place of update() while `use` may be incomplete. It learns of new folders, and takes all as needed.
  void keep_all(const FolderUse& use);
  // Returns the folders that nothing has needed for `keep_for`, and that no job can still be reading.
  std::vector<std::string> due(const FolderUse& use, model::Duration keep_for, model::Time now) const;
  // Returns when the next unused folder will have waited for `keep_for`.
  std::optional<model::Time> next_due(model::Duration keep_for, model::Time now) const;
  void note_deleted(const std::vector<std::string>& folders);

  // Returns what the store's status must keep for a restart. An attempt's folder that is left out is deleted with that
  // of its flow at the latest.
  store::FolderTimes to_store() const;

 private:
  void add_folders(const FolderUse& use);

  store::FolderTimes folders_;
  std::set<std::string> flows_;  // those that exist, by uid
  // Folders that were deleted while their flow still exists, so that they are not deleted again and again.
  std::set<std::string> deleted_;
};

}  // namespace jobflow::controller
