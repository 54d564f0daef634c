// A blocking client of the API server, for commands that send one request after another.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "json/json.hpp"
#include "kube/client/client.hpp"
#include "kube/resource.hpp"
#include "model/names.hpp"

namespace jobflow::cli {

inline constexpr kube::Resource job_flows{model::flow_group_version, "jobflows"};
inline constexpr kube::Resource job_templates{model::flow_group_version, "jobtemplates"};
inline constexpr kube::Resource cron_job_flows{model::flow_group_version, "cronjobflows"};
inline constexpr kube::Resource step_results{model::flow_group_version, "stepresults"};
inline constexpr kube::Resource artifact_stores{model::flow_group_version, "artifactstores"};
inline constexpr kube::Resource job_flow_templates{model::flow_group_version, "jobflowtemplates"};
inline constexpr kube::Resource job_kinds{model::flow_group_version, "jobkinds"};
inline constexpr kube::Resource history_entries{model::flow_group_version, "historyentries"};

// The name under which the plugin writes. It avoids the prefix kubectl, since Flux undoes what such managers have
// written.
inline constexpr std::string_view field_manager = "jobflow";

namespace http {
inline constexpr int bad_request = 400;
inline constexpr int forbidden = 403;
inline constexpr int not_found = 404;
inline constexpr int conflict = 409;
inline constexpr int unprocessable = 422;
}  // namespace http

struct Session;

// Empty fields leave the choice to the kubeconfig.
struct ClusterOptions {
  std::string kubeconfig;
  std::string context;
  std::string ns;
  std::string as;
  std::vector<std::string> as_groups;
  Duration request_timeout{};
  std::shared_ptr<Session> session;  // if set, its login and connections are used again
};

// A login and its connections, which several Clusters can share.
struct Session {
  explicit Session(const ClusterOptions& options);

  kube::Config config;
  net::EventLoop loop;
  kube::Client client;
};

struct RequestError : std::runtime_error {
  RequestError(int http_code, const std::string& message) : std::runtime_error(message), code(http_code) {}
  int code;  // 0 if there was no answer
};

class Cluster {
 public:
  explicit Cluster(const ClusterOptions& options);

  const std::string& ns() const { return ns_; }
  net::EventLoop& loop() { return loop_; }
  kube::Client& api() { return client_; }

  // The timeout for a request that the caller sends through api(): the user's --request-timeout, or else `usual`.
  Duration timeout_or(Duration usual) const { return request_timeout_ == Duration::zero() ? usual : request_timeout_; }

  // None of the functions below may be called while the loop runs.
  kube::Response send(kube::Request request);
  void sleep(Duration delay);

  // These throw RequestError unless the request succeeds.
  json::Document call(kube::Request request);
  json::Document get(std::string target);
  // Empty if the API server says that there is no such object.
  std::optional<json::Document> find(std::string target);
  // Calls `visit` with each object of the list, which it reads a page at a time.
  void list(const std::string& target, const std::function<void(const json::Value&)>& visit);

  // Whether the server has this resource. It asks the discovery API, since a 404 could also come from a proxy.
  bool serves(const kube::Resource& resource);
  // Like serves(), but asks only once, for commands that need the answer for each step.
  bool serves_cached(const kube::Resource& resource);
  // Sends a GET only once for each target. The reply may be a failure.
  const kube::Response& get_cached(const std::string& target);
  // Has get_cached() give an object that is about to be applied.
  void assume(const std::string& target, const json::Value& object);

  // Asks the server whether the user may do this in the namespace. An empty name stands for any object.
  bool allows(std::string_view verb, const kube::Resource& resource, std::string_view name = {});

  RequestError failure(const kube::Response& response) const;

 private:
  const Duration request_timeout_;
  const std::shared_ptr<Session> session_;
  const kube::Config& config_ = session_->config;
  net::EventLoop& loop_ = session_->loop;
  kube::Client& client_ = session_->client;
  const std::string ns_;
  std::map<std::string, bool> served_;
  std::map<std::string, kube::Response> cached_;
};

}  // namespace jobflow::cli
