// What the parts of the controller share: the API server, the clock and the right to write.
#pragma once

#include "controller/controller.hpp"
#include "controller/lanes.hpp"
#include "jobs/jobs.hpp"
#include "kube/resource.hpp"
#include "model/names.hpp"

namespace jobflow::controller {

inline constexpr kube::Resource flow_resource{model::flow_group_version, "jobflows"};
inline constexpr kube::Resource template_resource{model::flow_group_version, "jobtemplates"};
inline constexpr kube::Resource flow_template_resource{model::flow_group_version, "jobflowtemplates"};
inline constexpr kube::Resource result_resource{model::flow_group_version, "stepresults"};
inline constexpr kube::Resource schedule_resource{model::flow_group_version, "cronjobflows"};

// The result points into `kind`, which must outlive it.
inline kube::Resource resource_of(const model::JobKind& kind) {
  return {kind->api_version, kind->plural};
}

// "<namespace>/<uid>" names a flow, since an owner reference counts only inside the owner's namespace.
using FlowKey = std::string;
FlowKey flow_key(std::string_view ns, std::string_view uid);
std::string_view namespace_of(const FlowKey& key);

class Context {
 public:
  using Done = std::function<void(const kube::Response&)>;
  // Asks for a pass over a flow, after a delay.
  using Schedule = std::function<void(const FlowKey&, Duration delay)>;

  Context(kube::Api& server, Loop& clock, Options given, Schedule scheduler);

  // `done` is not called once the controller is gone. A write leaves only while this process leads.
  void send(kube::Request request, Done done) const;

  model::Time now() const { return std::chrono::floor<model::Duration>(loop.wall_time()); }
  bool leading() const { return still_leading && still_leading(); }
  void wake(const FlowKey& key) const { schedule(key, Duration::zero()); }

  kube::Api& api;
  Loop& loop;
  const Options options;
  const Schedule schedule;
  std::function<bool()> still_leading;
  Lanes lanes;

 private:
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

// The object in a successful reply. Null for any other reply, or if a proxy sent something else.
json::Document object_in(const kube::Response& reply);

std::string_view metadata_text(const json::Value& object, std::string_view field);
// Whether it has the label by which the jobs of flows are watched.
bool has_job_label(const json::Value& object);

// Returns the body of a delete that holds only for the object with this uid, and only at `version` if that is given.
std::string delete_options(std::string_view propagation, std::string_view uid, std::optional<kube::Version> version);

// Returns a delay that starts at half a second and doubles with each try, up to `longest`.
Duration backoff(std::uint32_t tries, Duration longest);

// How long after it was sent a create can still land. The API server gives up on a write after 34 seconds.
inline constexpr Duration longest_create = std::chrono::seconds(45);

}  // namespace jobflow::controller
