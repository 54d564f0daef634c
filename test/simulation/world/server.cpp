#include "simulation/world/server.hpp"

#include <algorithm>

#include "simulation/breach.hpp"
#include "simulation/world/patches.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

constexpr std::string_view schema_path = "/openapi/v3/apis/flow.volcano.sh/v1alpha1";

Answer show(const ObjectPtr& object, int code = 200) {
  return {{.code = code, .body = object->text}, {object}};
}

Answer not_found(std::string_view name) {
  return {
      {.code = 404, .body = fmt::format(R"({{"kind":"Status","reason":"NotFound","details":{{"name":"{}"}}}})", name)}};
}

Answer conflict() {
  return {refusal(409, "Conflict", "the object has been modified")};
}

bool differs(const json::Value& precondition, std::string_view actual) {
  return !precondition.IsNull() && json::text(precondition) != actual;
}

std::string_view status_schema(Install install) {
  if (install == Install::Stock) return R"({"conditions":{"type":"object"}})";
  return install == Install::BesideVolcano ? R"({"steps":{"type":"array"},"conditions":{"type":"object"}})"
                                           : R"({"steps":{"type":"array"},"conditions":{"type":"array"}})";
}

}  // namespace

kube::Response refusal(int code, std::string_view reason, std::string_view message) {
  return {.code = code,
          .body = fmt::format(R"({{"kind":"Status","code":{},"reason":"{}","message":"{}"}})", code, reason, message)};
}

Answer Server::answer(const kube::Request& request, const Target& target) {
  if (target.path.starts_with("/openapi/")) return {openapi(target)};
  if (const auto listed = discovery(target)) return {*listed};
  if (target.path.starts_with("/apis/events.k8s.io/")) return {{.code = 201, .body = request.body}};
  require(target.kind.has_value(), "a request for the unknown path {}", target.path);
  if (!serves(*target.kind)) return {plain_404()};
  if (request.method == kube::Method::Post) return create(*target.kind, request.body);
  if (target.name.empty()) return list(target);
  if (request.content_type == kube::media::apply_patch) return apply(*target.kind, request.body);

  const ObjectPtr object = store_.find(*target.kind, target.name);
  if (!object) return not_found(target.name);
  if (request.method == kube::Method::Patch) return patch(object, request, target);
  if (request.method == kube::Method::Delete) return remove(object, request.body);
  require(request.method == kube::Method::Get, "a PUT of {}", target.path);
  if (target.subresource == "log") return {{.code = 200, .body = "the log of " + object->name + "\n"}};
  return show(object);
}

kube::Response plain_404() {
  return {.code = 404, .body = "404 page not found"};
}

std::optional<kube::Response> Server::discovery(const Target& target) const {
  std::string groups;
  std::string plurals;
  for (const Kind kind : {Kind::Flow, Kind::Schedule, Kind::Result, Kind::ArtifactStore, Kind::FlowTemplate,
                          Kind::JobKind, Kind::HistoryEntry, Kind::BatchJob, Kind::VolcanoJob, Kind::JobSet}) {
    const auto [api_version, plural] = resources.at(static_cast<int>(kind));
    if (!serves(kind)) continue;
    if (target.path == fmt::format("/apis/{}", api_version))
      plurals += fmt::format(R"({}{{"name":"{}"}})", plurals.empty() ? "" : ",", plural);
    groups += fmt::format(R"({}{{"versions":[{{"groupVersion":"{}"}}]}})", groups.empty() ? "" : ",", api_version);
  }
  if (!plurals.empty())
    return kube::Response{.code = 200, .body = R"({"kind":"APIResourceList","resources":[)" + plurals + "]}"};
  if (target.path != "/apis") return std::nullopt;
  return kube::Response{.code = 200, .body = R"({"kind":"APIGroupList","groups":[)" + groups + "]}"};
}

kube::Response Server::openapi(const Target& target) const {
  if (target.path == schema_path) {
    return {.code = 200,
            .body = fmt::format(R"({{"components":{{"schemas":{{"sh.volcano.flow.v1alpha1.JobFlow":)"
                                R"({{"properties":{{"status":{{"properties":{}}}}}}}}}}}}})",
                                status_schema(install_))};
  }
  std::string paths = fmt::format(R"("apis/flow.volcano.sh/v1alpha1":{{"serverRelativeURL":"{}?hash={}"}})",
                                  schema_path, static_cast<int>(install_));
  for (const Kind kind : job_kinds) {
    if (serves(kind)) paths += fmt::format(R"(,"apis/{}":{{}})", resources.at(static_cast<int>(kind)).api_version);
  }
  return {.code = 200, .body = R"({"paths":{)" + paths + "}}"};
}

// A token is the version of the first page and the last name so far. A page may be shorter than its limit.
Answer Server::list(const Target& target) {
  const std::string token(target.parameter("continue"));
  const kube::Version version = token.empty() ? store_.version() : std::stoull(token);
  const std::string last_name = token.substr(token.find('/') + 1);
  const Store::Objects older = token.empty() ? Store::Objects() : store_.objects_at(*target.kind, version);
  const Store::Objects& objects = token.empty() ? store_.objects(*target.kind) : older;
  const std::size_t page_size = stage_.dice.one_of({objects.size() > 300 ? 100 : 2, 500, 500});
  Answer page;
  std::string items;
  std::string next;
  for (const auto& [name, object] : objects) {
    if (name <= last_name || !target.selects(*object)) continue;
    if (page.shown.size() == page_size) {
      next = fmt::format("{}/{}", version, page.shown.back()->name);
      break;
    }
    items += (items.empty() ? "" : ",") + object->text;
    page.shown.push_back(object);
  }
  page.response = {.code = 200,
                   .body = fmt::format(R"({{"metadata":{{"resourceVersion":"{}","continue":"{}"}},"items":[{}]}})",
                                       version, next, items)};
  return page;
}

Answer Server::create(Kind kind, std::string_view body) {
  json::Document object = json::parse(body);
  const std::string_view name = json::text(at(object, "metadata", "name"));
  const bool has_short_name = is_job(kind) || kind == Kind::Flow || kind == Kind::Revision || kind == Kind::Pod;
  require(has_short_name ? name.size() <= 63 : kind == Kind::HistoryEntry || kind == Kind::Claim,
          "a create of {}, which is of the wrong kind or has too long a name", name);
  if (store_.find(kind, name)) return {refusal(409, "AlreadyExists", "already exists")};
  if (kind == Kind::Pod) json::Editor(object).object("status").set("phase", "Pending");
  return show(store_.create(kind, std::move(object)), 201);
}

Answer Server::apply(Kind kind, std::string_view body) {
  json::Document object = json::parse(body);
  const ObjectPtr known = store_.find(kind, json::text(at(object, "metadata", "name")));
  if (!known) return show(store_.create(kind, std::move(object)), 201);
  return show(store_.update(known, [&](json::Editor stored) { stored.copy("spec", at(object, "spec")); }));
}

// Whether nothing would be pruned, has the wrong type, or is a job without a name.
bool Server::fits_crd(const json::Value& status) const {
  if (install_ == Install::Stock && !(at(status, "steps").IsNull() && at(status, "record").IsNull())) return false;
  if (install_ != Install::BesideVolcano && !at(status, "state", "conditions").IsNull()) return false;
  if (std::ranges::any_of(json::items(at(status, "jobStatusList")),
                          [](const json::Value& job) { return json::text(at(job, "name")).empty(); }))
    return false;
  const json::Value& conditions = at(status, "conditions");
  return conditions.IsNull() || conditions.IsArray() == (install_ == Install::Standard || install_ == Install::Present);
}

Answer Server::patch(const ObjectPtr& object, const kube::Request& request, const Target& target) {
  json::Document patched = json::parse(object->text);
  const json::Document changes = json::parse(request.body);
  if (request.content_type != kube::media::json_patch) {
    apply_merge_patch(json::Editor(patched), changes);
  } else if (!apply_json_patch(json::Editor(patched), changes)) {
    return {refusal(422, "Invalid", "the server rejected our request due to an error in our request")};
  }
  if (differs(at(patched, "metadata", "resourceVersion"), std::to_string(object->version))) return conflict();
  if (differs(at(patched, "metadata", "uid"), object->uid))
    return {refusal(422, "Invalid", "metadata.uid: Invalid value: field is immutable")};

  const bool of_status = target.subresource == "status";
  const bool of_child = object->kind == Kind::Flow && !at(patched, "spec", "caller").IsNull();
  require(of_status || of_child || at(patched, "spec") == at(json::parse(object->text), "spec"),
          "a patch of the spec of {}", object->name);
  require(!of_status || object->kind != Kind::Flow || fits_crd(at(patched, "status")), "a status that the CRD refuses");
  const std::string_view part = of_status ? "status" : "metadata";
  const ObjectPtr stored = store_.update(object, [&](json::Editor body) {
    body.copy(part, at(patched, part));
    if (of_child && !of_status) body.copy("spec", at(patched, "spec"));
  });
  if (!request.accept.starts_with(kube::media::metadata_only)) return show(stored);
  const std::string metadata = json::dump(at(json::parse(stored->text), "metadata"));
  return {{.code = 200, .body = R"({"kind":"PartialObjectMetadata","metadata":)" + metadata + "}"}};
}

Answer Server::remove(const ObjectPtr& object, std::string_view body) {
  const json::Document options = json::parse(body.empty() ? "{}" : body);
  if (differs(at(options, "preconditions", "uid"), object->uid) ||
      differs(at(options, "preconditions", "resourceVersion"), std::to_string(object->version))) {
    return conflict();
  }
  const std::string_view policy = json::text(at(options, "propagationPolicy"));
  require(policy == "Foreground" || policy == "Background" || object->kind == Kind::HistoryEntry,
          "a delete of {} that may orphan pods", object->name);
  store_.remove(object, policy == "Foreground");
  if (const ObjectPtr left = store_.refresh(*object)) return show(left);
  return {{.code = 200, .body = R"({"kind":"Status","status":"Success"})"}};
}

}  // namespace jobflow::simulation
