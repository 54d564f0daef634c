#include "cli/preview/dry_run.hpp"

#include <algorithm>

#include "cli/preview/apply_patch.hpp"
#include "model/names.hpp"

#include <array>

namespace jobflow::cli {
namespace {

kube::Request apply_request(const Manifest& manifest, const kube::Resource& resource, const std::string& ns,
                            const std::optional<json::Document>& live, const ApplyOptions& options) {
  json::Document object = json::clone(*manifest.object);
  json::Editor(object).set("apiVersion", model::flow_group_version).set("kind", to_string(manifest.kind));
  if (!ns.empty()) json::Editor(object).object("metadata").set("namespace", ns);

  kube::Request request{.method = kube::Method::Patch, .target = resource.object(ns, manifest.name())};
  if (manifest.name().empty()) {
    // Only `kubectl create` takes a generateName.
    request.method = kube::Method::Post;
    request.target = resource.collection(ns);
    request.body = json::dump(object);
  } else if (options.server_side) {
    request.target = kube::with_query(request.target, "fieldManager", options.field_manager);
    if (options.force_conflicts) request.target = kube::with_query(request.target, "force", "true");
    request.content_type = kube::media::apply_patch;
    request.body = json::dump(object);
  } else if (live) {
    request.content_type = kube::media::merge_patch;
    request.body = json::dump(apply_patch(object, *live));
  } else {
    request.method = kube::Method::Post;
    request.target = resource.collection(ns);
    request.body = json::dump(with_last_applied(object));
  }
  request.target = kube::with_query(kube::with_query(request.target, "dryRun", "All"), "fieldValidation", "Strict");
  return request;
}

// Leaves out causes that name no field of the object, such as a failure to decode it, and repeats.
Problems causes_of(const kube::Response& response, const Manifest& manifest) {
  Problems problems;
  if (response.reason() != "Invalid") return problems;
  const json::Document status = json::parse(response.body);
  for (const json::Value& cause : json::items(json::at(status, "details", "causes"))) {
    const std::string field(json::text(json::at(cause, "field")));
    if (!field.starts_with("spec") && !field.starts_with("metadata")) continue;
    std::string message(json::text(json::at(cause, "message")));
    if (field == "metadata.annotations" && message.starts_with("Too long")) {
      message += " (a client-side apply keeps a copy of the object there: plan and apply with --server-side)";
    }
    Problem problem = manifest.problem(field, std::move(message));
    if (problems.empty() || problems.back() != problem) problems.push_back(std::move(problem));
  }
  return problems;
}

}  // namespace

// The server stops at the first stage that fails, so lint adds what later stages would say of other fields.
Problems refusals_of(const kube::Response& response, const Manifest& manifest) {
  Problems problems = causes_of(response, manifest);
  for (Problem& problem : lint(manifest)) {
    if (std::ranges::count(problems, problem.field, &Problem::field) == 0) problems.push_back(std::move(problem));
  }
  const bool undecodable = response.message().find("strict decoding error") != std::string::npos;
  if (problems.empty() || (response.reason() != "Invalid" && response.code != http::bad_request && !undecodable)) {
    const std::string message = response.message();
    problems.push_back(manifest.problem("", undecodable ? message.substr(message.rfind("strict decoding")) : message));
  }
  std::ranges::stable_sort(problems, {}, &Problem::line);
  return problems;
}

DryRun dry_run(Cluster& cluster, const Manifest& manifest, const std::string& ns, const ApplyOptions& options) {
  if (manifest.title().empty()) return {.refusals = lint(manifest)};
  const kube::Resource resource =
      std::array{job_flows, job_templates, cron_job_flows, artifact_stores, job_flow_templates, job_kinds}.at(
          static_cast<std::size_t>(manifest.kind));
  DryRun result;
  if (!manifest.name().empty()) result.before = cluster.find(resource.object(ns, manifest.name()));
  const kube::Response response = cluster.send(apply_request(manifest, resource, ns, result.before, options));
  if (response.code == 0) throw cluster.failure(response);
  if (response.ok()) {
    result.after = json::parse(response.body);
  } else {
    result.refusals = refusals_of(response, manifest);
  }
  return result;
}

}  // namespace jobflow::cli
