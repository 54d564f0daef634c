#include "controller/flow_context.hpp"

#include <algorithm>

namespace jobflow::controller {

using namespace std::chrono_literals;

void FlowContext::send(kube::Request request, Slot slot, Done done) const {
  constexpr std::size_t bytes_per_slot = std::size_t{64} << 10U;
  if (request.method == kube::Method::Post) kube::FairShare::weigh(slot, request.body.size() / bytes_per_slot);
  ++*in_flight_;
  shared.send(std::move(request), [in_flight = std::weak_ptr(in_flight_), slot = std::move(slot),
                                   done = std::move(done)](const kube::Response& reply) mutable {
    const Slot held = std::move(slot);
    if (in_flight.expired()) return;
    --*in_flight.lock();
    done(reply, held);
  });
}

std::function<bool()> FlowContext::while_unchanged() const {
  return [this, alive = std::weak_ptr(in_flight_), generation = flow.meta.generation] {
    return !alive.expired() && !flow.meta.deleting && flow.meta.generation == generation;
  };
}

void FlowContext::wake_in_batch() const {
  const Instant from = now();
  wake(std::chrono::ceil<Tick>(from + std::clamp<Duration>(200us * flow.spec.steps.size(), 1ms, 400ms)) - from);
}

bool FlowContext::wait_until(Instant time) const {
  const Instant present = now();
  if (present < time) wake(time - present);
  return present < time;
}

void Backoff::failed(Instant now) {
  if (until_ <= now) until_ = now + backoff(failures_++, 8s);
}

}  // namespace jobflow::controller
