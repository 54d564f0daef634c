// What the parts that work for one flow share. Once a FlowContext is destroyed, no reply to its requests is delivered.
#pragma once

#include "controller/context.hpp"
#include "model/flow.hpp"

namespace jobflow::controller {

// Work that can wait is done at whole ticks, which all flows share. To wake the process costs more than most passes.
using Tick = std::chrono::duration<std::int64_t, std::deci>;

class FlowContext {
 public:
  using Done = std::function<void(const kube::Response&, const Slot&)>;

  // `flow` must outlive it, and may change meanwhile.
  FlowContext(Context& context, const model::Flow& cached)
      : shared(context), flow(cached), key_(flow_key(cached.meta.ns, cached.meta.uid)) {}

  const FlowKey& key() const { return key_; }
  std::string name() const { return flow.meta.ns + "/" + flow.meta.name; }
  Instant now() const { return shared.loop.now(); }

  // Returns a slot of the lane, or null if none is free. The flow then gets a pass once one is.
  Slot take(kube::FairShare& lane) const { return lane.take(flow.meta.ns, key()); }
  // The slot is free again after `done`, unless that keeps it. A large create counts as several slots.
  void send(kube::Request request, Slot slot, Done done) const;
  bool awaits_reply() const { return *in_flight_ != 0; }
  // For Request::still_wanted: whether what was planned under this generation should still be done.
  std::function<bool()> while_unchanged() const;

  void wake(Duration delay = Duration::zero()) const { shared.schedule(key(), delay); }
  // Asks for a pass after a short delay. Use it for a change that can wait, so that several can share one pass.
  void wake_in_batch() const;
  // Returns whether `time` is still to come, and if so asks for a pass at that time.
  bool wait_until(Instant time) const;

  Context& shared;
  const model::Flow& flow;

 private:
  FlowKey key_;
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
