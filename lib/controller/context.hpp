// What the parts of the controller share: the API server, the clock and the right to write.
#pragma once

#include <functional>
#include <memory>

#include "controller/controller.hpp"
#include "jobs/jobs.hpp"
#include "kube/resource.hpp"
#include "model/names.hpp"

namespace jobflow::controller {

inline constexpr kube::Resource flow_resource{model::flow_group_version, "jobflows"};
inline constexpr kube::Resource template_resource{model::flow_group_version, "jobtemplates"};

inline kube::Resource resource_of(model::JobKind kind) {
  return {jobs::info(kind).api_version, jobs::info(kind).plural};
}

class Context {
 public:
  using Done = std::function<void(const kube::Response&)>;

  Context(kube::Api& server, Loop& clock, Options given) : api(server), loop(clock), options(std::move(given)) {}

  // `done` is not called once the controller is gone. A write leaves only while this process leads.
  void send(kube::Request request, Done done) const;
  model::Time now() const { return std::chrono::floor<model::Duration>(loop.wall_time()); }
  bool leading() const { return still_leading && still_leading(); }

  kube::Api& api;
  Loop& loop;
  const Options options;
  std::function<bool()> still_leading;
  // Asks for a pass over the flow with this UID, after a delay.
  std::function<void(const std::string& uid, Duration delay)> schedule;

  void wake(const std::string& uid) const { schedule(uid, Duration::zero()); }

 private:
  std::shared_ptr<void> alive_ = std::make_shared<bool>();
};

// The object in a successful reply. Null for any other reply, or if a proxy sent something else.
json::Document object_in(const kube::Response& reply);

// Doubles from half a second with each try, up to `longest`.
Duration backoff(std::uint32_t tries, Duration longest);

}  // namespace jobflow::controller
