#include "controller/context.hpp"

namespace jobflow::controller {

void Context::send(kube::Request request, Done done) const {
  const std::weak_ptr<void> alive = alive_;
  if (request.method != kube::Method::Get) {
    request.still_wanted = [this, alive, wanted = std::move(request.still_wanted)] {
      return !alive.expired() && leading() && (!wanted || wanted());
    };
  }
  api.send(std::move(request), [alive, done = std::move(done)](const kube::Response& reply) {
    if (!alive.expired()) done(reply);
  });
}

json::Document object_in(const kube::Response& reply) {
  try {
    return reply.ok() ? json::parse(reply.body) : json::Document();
  } catch (const json::ParseError&) {
    return {};
  }
}

Duration backoff(std::uint32_t tries, Duration longest) {
  constexpr Duration first = std::chrono::milliseconds(500);
  constexpr std::uint32_t most_doublings = 16;
  return std::min(first * (1 << std::min(tries, most_doublings)), longest);
}

}  // namespace jobflow::controller
