#include "cli/ui/editing/versions.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "json/hash.hpp"
#include "json/writer.hpp"

namespace jobflow::cli::ui {
namespace {

using json::at;

std::int64_t generation_of(const json::Value& object) {
  return json::integer(at(object, "metadata", "generation")).value_or(0);
}

// Empty if no flow's name ends in the call's id.
std::string find_run(Cluster& cluster, const Call& call) {
  std::string found;
  cluster.list(job_flows.collection(call.ns), [&](const json::Value& flow) {
    const std::string_view name = json::text(at(flow, "metadata", "name"));
    if (name.ends_with(call.id)) found = name;
  });
  return found;
}

bool shows_effect(const json::Value& flow, const Call& call) {
  const auto has_flag = [&](std::string_view field) { return json::is_true(at(flow, "spec", field)); };
  if (call.action == "suspend" || call.action == "stop") return has_flag(call.action);
  if (call.action == "resume") return !has_flag("suspend") && !has_flag("stop");
  if (call.action != "approve") return spec_digest(flow) == call.result;
  const std::string_view tokens = json::text(at(flow, "metadata", "annotations", model::key::approved));
  return !call.shown.empty() && tokens.find(call.shown) != std::string_view::npos;
}

}  // namespace

json::Document get_shown(Cluster& cluster, const kube::Resource& resource, const Call& call) {
  json::Document object = cluster.get(resource.object(call.ns, call.name));
  if (json::text(at(object, "metadata", "uid")) != call.uid)
    throw RequestError(http::conflict, fmt::format("{} has been deleted and made again since you saw it", call.name));
  if (generation_of(object) != call.generation)
    throw RequestError(http::conflict, fmt::format("someone has changed {} since you saw it", call.name));
  return object;
}

std::string spec_digest(const json::Value& flow) {
  return hex_digest(json::canonical(at(flow, "spec")));
}

std::string describe_outcome(Cluster& cluster, const Call& call) {
  json::Writer out;
  if (!call.id.empty()) {
    const std::string created = find_run(cluster, call);
    out.text("outcome", created.empty() ? "undone" : "done");
    out.text_if_any("created", created);
    return out.finish();
  }
  const std::optional<json::Document> flow = cluster.find(job_flows.object(call.ns, call.name));
  if (!flow || json::text(at(*flow, "metadata", "uid")) != call.uid) {
    out.text("outcome", "unknown");
  } else if (shows_effect(*flow, call)) {
    out.text("outcome", "done");
  } else {
    // After two changes, the second may have covered this one.
    out.text("outcome", generation_of(*flow) > call.generation + 1 ? "unknown" : "undone");
  }
  return out.finish();
}

}  // namespace jobflow::cli::ui
