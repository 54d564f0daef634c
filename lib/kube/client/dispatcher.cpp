#include "kube/client/dispatcher.hpp"

#include <algorithm>

namespace jobflow::kube {
namespace {

constexpr int max_retries = 10;

// A 429 was turned away before anything happened. After a 5xx, only a read is safe to repeat.
bool asks_for_retry(const Request& request, const Response& response) {
  return response.retry_after && (response.code == 429 || (response.code >= 500 && request.method == Method::Get));
}

}  // namespace

Dispatcher::Dispatcher(Loop& loop, RequestLimits limits, Attempt attempt)
    : loop_(loop),
      limits_{std::max<std::size_t>(limits.max_in_flight, 1), limits.qps, std::max<std::size_t>(limits.burst, 1)},
      attempt_(std::move(attempt)),
      tokens_(static_cast<double>(limits_.burst)),
      refilled_(loop.now()) {}

void Dispatcher::send(Request request, Done done) {
  const Priority priority = request.priority;
  Calls& queue = waiting_.at(static_cast<std::size_t>(priority));
  queue.push_back({.request = std::make_shared<const Request>(std::move(request)), .done = std::move(done)});
  if (priority == Priority::Lease) return launch(queue);
  fill_slots();
}

void Dispatcher::fill_slots() {
  for (Calls& queue : waiting_) {
    while (!queue.empty()) {
      if (slots_used_ == limits_.max_in_flight || !take_token()) return;
      ++slots_used_;
      launch(queue);
    }
  }
}

bool Dispatcher::take_token() {
  if (limits_.qps <= 0) return true;
  const Instant now = loop_.now();
  const double earned = std::chrono::duration<double>(now - refilled_).count() * limits_.qps;
  tokens_ = std::min(tokens_ + earned, static_cast<double>(limits_.burst));
  refilled_ = now;
  if (tokens_ >= 1) {
    --tokens_;
    return true;
  }
  const auto wait =
      std::chrono::ceil<std::chrono::microseconds>(std::chrono::duration<double>((1 - tokens_) / limits_.qps));
  next_token_ = loop_.after(wait, [this] { fill_slots(); });
  return false;
}

void Dispatcher::launch(Calls& from) {
  const auto call = from.begin();
  in_flight_.splice(in_flight_.end(), from, call);
  const Duration timeout = call->request->timeout;
  call->deadline = loop_.now() + (timeout > Duration::zero() ? timeout : Request().timeout);
  attempt(call);
}

void Dispatcher::attempt(Calls::iterator call) {
  const Duration left = call->deadline - loop_.now();
  if (call->retries > 0 && left <= Duration::zero()) {
    return conclude(call, {.delivery = Delivery::NotSent, .error = "timed out waiting for the server's Retry-After"});
  }
  call->step = attempt_(call->request, std::max(left, Duration(1)),
                        [this, call](Response response) { conclude(call, std::move(response)); });
}

void Dispatcher::conclude(Calls::iterator call, Response response) {
  // The call keeps its slot meanwhile, so a server that is overloaded gets less from us.
  if (asks_for_retry(*call->request, response) && call->retries < max_retries &&
      loop_.now() + *response.retry_after < call->deadline) {
    ++call->retries;
    call->step = loop_.after(*response.retry_after, [this, call] { attempt(call); });
    return;
  }
  const Done done = std::move(call->done);
  if (call->request->priority != Priority::Lease) --slots_used_;
  in_flight_.erase(call);
  fill_slots();
  if (done) done(std::move(response));
}

}  // namespace jobflow::kube
