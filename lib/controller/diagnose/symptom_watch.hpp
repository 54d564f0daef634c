// Watches one kind of object in one namespace, for as long as a job there is slow to get ready pods. It keeps only what
// the objects say is wrong.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "controller/context.hpp"
#include "jobs/pod_status/symptoms.hpp"
#include "kube/watch/reflector.hpp"

namespace jobflow::controller {

struct SymptomSource {
  enum class Objects : std::uint8_t { Pods, Events, Workloads, PodGroups };

  Objects objects = Objects::Pods;
  model::JobKind kind = model::JobKind::Batch;  // whose pods they are

  auto operator<=>(const SymptomSource&) const = default;
};

inline SymptomSource pods_of(const model::JobKind& kind) {
  return {SymptomSource::Objects::Pods, kind};
}

class SymptomWatch {
 public:
  SymptomWatch(const Context& context, SymptomSource source, std::string ns);

  // Whether the objects have been listed, or found not to be served.
  bool synced() const { return synced_; }
  // Returns the symptoms of a job or a pod, oldest first. A `subject` that ends in a dash matches every name that
  // starts with it.
  std::vector<const jobs::Symptom*> find(const std::string& subject) const;
  // The last of the job's pods to be disrupted, even if it is gone. Null if there is none.
  const jobs::Symptom* disruption_of(const model::Job& job) const;

  // Each listener is told of changes, at most once a second. Its key is its owner's address.
  std::map<const void*, std::function<void()>> listeners;

 private:
  void open(std::size_t version);
  std::optional<jobs::Symptom> read(const json::Value& object) const;
  void on_changed(const json::Value& object, bool deleted);
  void note_disruption(const json::Value& pod);
  void notify_soon();

  const Context& context_;
  const SymptomSource source_;
  const std::string ns_;
  std::map<std::pair<std::string, std::string>, jobs::Symptom> symptoms_;  // by subject, and the object's own name
  std::map<std::string, std::string> subjects_;                            // by the object's name
  std::map<std::string, jobs::Symptom, std::less<>> disruptions_;          // by job
  bool synced_ = false;
  Pending timer_;
  std::unique_ptr<kube::Reflector> reflector_;
};

// The watches that the flows of a namespace share.
class SymptomWatches {
 public:
  explicit SymptomWatches(const Context& context) : context_(context) {}

  std::shared_ptr<SymptomWatch> open(const SymptomSource& source, const std::string& ns);

 private:
  const Context& context_;
  std::map<std::pair<SymptomSource, std::string>, std::weak_ptr<SymptomWatch>> watches_;
};

}  // namespace jobflow::controller
