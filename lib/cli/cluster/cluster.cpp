#include "cli/cluster/cluster.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace jobflow::cli {
namespace {

kube::Config configure(const ClusterOptions& options) {
  kube::Config config =
      kube::load_config({.kubeconfig = options.kubeconfig, .context = options.context, .as_kubectl = true});
  if (options.as.empty()) return config;
  config.identity.impersonation = {{"Impersonate-User", options.as}};
  for (const std::string& group : options.as_groups)
    config.identity.impersonation.emplace_back("Impersonate-Group", group);
  return config;
}

bool has_item(const json::Value& list, std::string_view field, std::string_view text) {
  return std::ranges::any_of(json::items(list),
                             [&](const json::Value& item) { return json::text(json::at(item, field)) == text; });
}

}  // namespace

Session::Session(const ClusterOptions& options)
    : config(configure(options)), client(loop, config, {.user_agent = "kubectl-jobflow/" JOBFLOW_VERSION}) {}

Cluster::Cluster(const ClusterOptions& options)
    : request_timeout_(options.request_timeout),
      session_(options.session ? options.session : std::make_shared<Session>(options)),
      ns_(options.ns.empty() ? config_.ns : options.ns) {}

kube::Response Cluster::send(kube::Request request) {
  const bool for_our_group = request.target.starts_with(fmt::format("/apis/{}/", model::flow_group_version));
  request.timeout = timeout_or(request.timeout);
  kube::Response response;
  client_.send(std::move(request), [&](kube::Response answer) {
    response = std::move(answer);
    loop_.stop();
  });
  loop_.run();
  if (for_our_group && response.code == http::not_found && !response.not_found() &&
      !(serves(job_flows) && serves(job_templates))) {
    throw RequestError(response.code, fmt::format("{} does not serve {}: install the JobFlow and JobTemplate CRDs",
                                                  config_.server, model::flow_group_version));
  }
  return response;
}

void Cluster::sleep(Duration delay) {
  const Pending timer = loop_.after(delay, [this] { loop_.stop(); });
  loop_.run();
}

json::Document Cluster::call(kube::Request request) {
  const kube::Response response = send(std::move(request));
  if (!response.ok()) throw failure(response);
  return json::parse(response.body);
}

json::Document Cluster::get(std::string target) {
  return call({.target = std::move(target)});
}

std::optional<json::Document> Cluster::find(std::string target) {
  const kube::Response response = send({.target = std::move(target)});
  if (response.not_found()) return std::nullopt;
  if (!response.ok()) throw failure(response);
  return json::parse(response.body);
}

void Cluster::list(const std::string& target, const std::function<void(const json::Value&)>& visit) {
  const std::string first_page = kube::with_query(target, "limit", "500");
  std::string token;
  do {
    const json::Document page = get(token.empty() ? first_page : kube::with_query(first_page, "continue", token));
    for (const json::Value& item : json::items(json::at(page, "items"))) visit(item);
    token = json::text(json::at(page, "metadata", "continue"));
  } while (!token.empty());
}

bool Cluster::serves(const kube::Resource& resource) {
  const json::Document groups = get("/apis");
  const auto has_version = [&](const json::Value& group) {
    return has_item(json::at(group, "versions"), "groupVersion", resource.api_version);
  };
  return std::ranges::any_of(json::items(json::at(groups, "groups")), has_version) &&
         has_item(json::at(get(fmt::format("/apis/{}", resource.api_version)), "resources"), "name", resource.plural);
}

bool Cluster::serves_cached(const kube::Resource& resource) {
  const std::string path = resource.collection("");
  if (!served_.contains(path)) served_.emplace(path, serves(resource));
  return served_.at(path);
}

const kube::Response& Cluster::get_cached(const std::string& target) {
  if (!cached_.contains(target)) cached_.emplace(target, send({.target = target}));
  return cached_.at(target);
}

void Cluster::assume(const std::string& target, const json::Value& object) {
  constexpr int found = 200;
  cached_[target] = {.code = found, .body = json::dump(object)};
}

bool Cluster::allows(std::string_view verb, const kube::Resource& resource, std::string_view name) {
  constexpr kube::Resource access_reviews{"authorization.k8s.io/v1", "selfsubjectaccessreviews"};
  json::Document review;
  json::Editor(review)
      .set("apiVersion", access_reviews.api_version)
      .set("kind", "SelfSubjectAccessReview")
      .object("spec")
      .object("resourceAttributes")
      .set("group", resource.api_version.substr(0, resource.api_version.find('/')))
      .set("resource", resource.plural)
      .set("verb", verb)
      .set("namespace", ns_)
      .set("name", name);
  const json::Document answer =
      call({.method = kube::Method::Post, .target = access_reviews.collection(""), .body = json::dump(review)});
  return json::is_true(json::at(answer, "status", "allowed"));
}

RequestError Cluster::failure(const kube::Response& response) const {
  constexpr int unauthorized = 401;
  if (response.code == 0) return {0, fmt::format("no answer from {}: {}", config_.server, response.message())};
  if (response.code == unauthorized) {
    return {response.code, fmt::format("you must be logged in to {} ({})", config_.server, response.message())};
  }
  if (response.reason().empty()) return {response.code, fmt::format("{} from {}", response.message(), config_.server)};
  return {response.code, response.message()};
}

}  // namespace jobflow::cli
