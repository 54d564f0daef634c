#include "controller/context.hpp"

#include <fmt/core.h>

#include "json/writer.hpp"

namespace jobflow::controller {

FlowKey flow_key(std::string_view ns, std::string_view uid) {
  return fmt::format("{}/{}", ns, uid);
}

std::string_view namespace_of(const FlowKey& key) {
  return std::string_view(key).substr(0, key.find('/'));
}

Context::Context(kube::Api& server, Loop& clock, Options given, Schedule scheduler)
    : api(server),
      loop(clock),
      options(std::move(given)),
      schedule(std::move(scheduler)),
      lanes([this](const FlowKey& key) { wake(key); }) {}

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

std::string_view metadata_text(const json::Value& object, std::string_view field) {
  return json::text(json::at(object, "metadata", field));
}

bool has_job_label(const json::Value& object) {
  return json::at(object, "metadata", "labels", model::key::created_by_flow).IsString();
}

std::string delete_options(std::string_view propagation, std::string_view uid, std::optional<kube::Version> version) {
  json::Writer out;
  out.text("apiVersion", "v1");
  out.text("kind", "DeleteOptions");
  out.text("propagationPolicy", propagation);
  out.object("preconditions", [&] {
    out.text_if_any("uid", uid);
    if (version) out.text("resourceVersion", std::to_string(*version));
  });
  return out.finish();
}

Duration backoff(std::uint32_t tries, Duration longest) {
  constexpr Duration first = std::chrono::milliseconds(500);
  constexpr std::uint32_t most_doublings = 16;
  return std::min(first * (1 << std::min(tries, most_doublings)), longest);
}

}  // namespace jobflow::controller
