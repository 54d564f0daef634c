// What the parts that work for one flow share. None of their callbacks follows once it is gone.
#pragma once

#include "controller/context.hpp"
#include "model/flow.hpp"

namespace jobflow::controller {

class FlowContext {
 public:
  using Done = std::function<void(const kube::Response&, const Slot&)>;

  // `flow` must outlive it, and may change meanwhile.
  FlowContext(Context& context, const model::Flow& cached) : shared(context), flow(cached) {}

  FlowKey key() const { return flow_key(flow.meta.ns, flow.meta.uid); }
  // For the log.
  std::string name() const { return flow.meta.ns + "/" + flow.meta.name; }
  Instant now() const { return shared.loop.now(); }

  // Null if there is none. A pass then follows once there is.
  Slot take(kube::FairShare& lane) const { return lane.take(flow.meta.ns, key()); }
  // The slot is free again after `done`, unless that keeps it. A large create counts as several slots.
  void send(kube::Request request, Slot slot, Done done) const;
  bool awaits_reply() const { return *in_flight_ != 0; }
  // For Request::still_wanted: whether what was planned under this generation should still be done.
  std::function<bool()> while_unchanged() const;

  void wake(Duration delay = Duration::zero()) const { shared.schedule(key(), delay); }
  // For news that starts nothing, and so can share a pass with later news.
  void wake_in_batch() const;
  // If so, asks for a pass at that time.
  bool wait_until(Instant time) const;

  Context& shared;
  const model::Flow& flow;

 private:
  std::shared_ptr<std::size_t> in_flight_ = std::make_shared<std::size_t>();  // callbacks hold it weakly
};

// Spaces the tries at something that keeps failing.
class Backoff {
 public:
  void failed(Instant now);
  void succeeded() { failures_ = 0; }
  Instant until() const { return until_; }

 private:
  Instant until_;
  std::uint32_t failures_ = 0;
};

}  // namespace jobflow::controller
