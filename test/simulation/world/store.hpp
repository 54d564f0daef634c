// The API server's storage: the objects of one namespace, and every change to them.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "json/json.hpp"
#include "kube/resource.hpp"
#include "simulation/stage.hpp"

namespace jobflow::simulation {

inline constexpr std::string_view the_namespace = "team";

enum class Kind : std::uint8_t {
  Flow,
  Template,
  Schedule,
  Result,
  Pod,
  CoreEvent,
  PodGroup,
  Revision,
  ArtifactStore,
  FlowTemplate,
  JobKind,
  HistoryEntry,
  Claim,
  ConfigMap,
  BatchJob,
  VolcanoJob,
  JobSet
};
inline constexpr std::array job_kinds = {Kind::BatchJob, Kind::VolcanoJob, Kind::JobSet};
// By Kind.
inline constexpr std::array<kube::Resource, 17> resources = {{{"flow.volcano.sh/v1alpha1", "jobflows"},
                                                              {"flow.volcano.sh/v1alpha1", "jobtemplates"},
                                                              {"flow.volcano.sh/v1alpha1", "cronjobflows"},
                                                              {"flow.volcano.sh/v1alpha1", "stepresults"},
                                                              {"v1", "pods"},
                                                              {"v1", "events"},
                                                              {"scheduling.volcano.sh/v1beta1", "podgroups"},
                                                              {"apps/v1", "controllerrevisions"},
                                                              {"flow.volcano.sh/v1alpha1", "artifactstores"},
                                                              {"flow.volcano.sh/v1alpha1", "jobflowtemplates"},
                                                              {"flow.volcano.sh/v1alpha1", "jobkinds"},
                                                              {"flow.volcano.sh/v1alpha1", "historyentries"},
                                                              {"v1", "persistentvolumeclaims"},
                                                              {"v1", "configmaps"},
                                                              {"batch/v1", "jobs"},
                                                              {"batch.volcano.sh/v1alpha1", "jobs"},
                                                              {"jobset.x-k8s.io/v1alpha2", "jobsets"}}};
inline bool is_job(Kind kind) {
  return kind >= Kind::BatchJob;
}

// One version of an object.
struct Object {
  Kind kind;
  std::string name;
  std::string uid;
  std::string owner_uid;
  kube::Version version = 0;
  std::int64_t generation = 0;
  bool deleting = false;
  std::string phase;  // of a pod
  std::map<std::string, std::string, std::less<>> labels;
  std::string text;

  bool has_stopped() const { return phase == "Succeeded" || phase == "Failed"; }
};
using ObjectPtr = std::shared_ptr<const Object>;

struct Event {
  enum class Type : std::uint8_t { Added, Modified, Deleted };

  Type type;
  ObjectPtr object;
};

class Store {
 public:
  using Objects = std::map<std::string, ObjectPtr, std::less<>>;

  explicit Store(Stage& stage) : stage_(stage) {}

  // Null if there is none.
  ObjectPtr find(Kind kind, std::string_view name) const;
  // The present version of the same object, or null once that is gone.
  ObjectPtr refresh(const Object& object) const;
  const Objects& objects(Kind kind) const { return shelf(kind).objects; }
  Objects objects_at(Kind kind, kube::Version version) const;
  const std::vector<Event>& events(Kind kind) const { return shelf(kind).events; }
  kube::Version version() const { return version_; }
  std::string timestamp(std::chrono::seconds ahead = 0s) const;

  // The name must be free.
  ObjectPtr create(Kind kind, json::Document body);
  // A change to the spec raises the generation, and no change at all keeps the version. An object that is being deleted
  // goes with its last finalizer.
  ObjectPtr update(const ObjectPtr& object, const std::function<void(json::Editor)>& change);
  // In the foreground the object stays, with a deletionTimestamp, until the garbage collector removes it. So does one
  // with a finalizer, and a pod that a kubelet runs gets a grace period.
  void remove(const ObjectPtr& object, bool foreground = false);

  // Listeners hear of each change at once, and must not change the store themselves.
  void listen(std::function<void(const Event&)> listener) { listeners_.push_back(std::move(listener)); }

 private:
  struct Shelf {
    Objects objects;
    std::vector<Event> events;
  };

  const Shelf& shelf(Kind kind) const { return shelves_.at(static_cast<std::size_t>(kind)); }
  ObjectPtr commit(Kind kind, Event::Type type, json::Document& body);

  Stage& stage_;
  std::array<Shelf, resources.size()> shelves_;
  kube::Version version_ = 1;
  std::vector<std::function<void(const Event&)>> listeners_;
};

}  // namespace jobflow::simulation
