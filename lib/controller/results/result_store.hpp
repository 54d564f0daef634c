// Writes StepResults, and deletes those that have expired. A write that keeps failing is given up.
#pragma once

#include <deque>
#include <map>

#include "controller/cache/watch_set.hpp"
#include "kube/work_queue.hpp"
#include "model/step_result.hpp"

namespace jobflow::controller {

class ResultStore {
 public:
  // `folders_freed` is given the namespace in which a result with artifacts has gone.
  ResultStore(const Context& context, std::function<void(const std::string&)> folders_freed);

  // Call once this process leads.
  void start();
  // Looks for the CRD again, if it was missing.
  void poll();
  void save(const std::string& ns, const model::StepResult& result);
  // Deletes the results whose artifacts' folder is named in `message`, which reports an artifact as missing.
  void discard_those_in(const std::string& ns, std::string_view message);

  bool synced() const { return watch_ && watch_->synced(); }
  // Returns the URLs of the attempts' folders that results name, including results that are still being written.
  std::set<std::string> artifact_folders(const std::string& ns) const;
  bool idle() const { return unsaved_.empty() && in_flight_ == 0; }

 private:
  struct Write {
    std::string key;
    std::string body;
    std::uint32_t tries = 0;
  };
  struct Stored {
    model::Time expires;
    kube::Version version = 0;
    Epoch seen = 0;
    std::string folder;  // of its artifacts, or empty
  };
  using Name = std::pair<std::string, std::string>;  // with its namespace first

  void work(const std::string& ns);
  void write_next(const std::string& ns, const Slot& slot);
  void delete_next(const std::string& ns, const Slot& slot);
  std::optional<model::Time> next_expiry(const std::string& ns) const;
  void on_changed(const json::Value& object, Epoch epoch);
  void on_listed(const Listed& list);
  void forget(const Name& name);

  const Context& context_;
  std::function<void(const std::string&)> folders_freed_;
  kube::WorkQueue queue_;  // of namespaces
  kube::FairShare slots_;
  std::map<std::string, std::deque<Write>> unsaved_;  // by namespace
  std::map<std::string, Instant> paused_until_;       // by namespace, after a failure
  std::map<Name, Stored> stored_;
  // The folders of results that the watch has yet to show, each with the time at which to stop waiting for that.
  std::map<Name, model::Time> unseen_folders_;
  std::set<std::tuple<std::string, model::Time, std::string>> by_expiry_;  // namespace, time, name
  std::size_t in_flight_ = 0;
  std::unique_ptr<WatchSet> watch_;
};

}  // namespace jobflow::controller
