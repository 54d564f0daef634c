// Carries single requests to the API server, with no queue and no policy on retries.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/metrics.hpp"
#include "kube/api.hpp"
#include "kube/client/config.hpp"
#include "kube/client/connection_pool.hpp"
#include "kube/client/credentials.hpp"

namespace jobflow::kube {

class Transport {
 public:
  // Throws std::runtime_error for credentials that cannot be used.
  Transport(net::EventLoop& loop, const Config& config, const std::string& user_agent);

  // Sends one request. `timeout` replaces the request's own. Without `handler.chunk`, the whole body comes in the
  // Response. A `subprotocol` asks for a WebSocket. The result must not outlive the Transport.
  [[nodiscard]] Pending exchange(std::shared_ptr<const Request> request, Duration timeout, StreamHandler handler,
                                 std::string_view subprotocol = {});

 private:
  class Exchange;

  std::string serialize(const Request& request, std::string_view subprotocol) const;
  void log_warnings(const Request& request, const std::vector<std::string>& warnings);
  void count(Method method, int code);
  void time(Method method, Duration taken);

  net::EventLoop& loop_;
  ConnectionPool pool_;
  std::string host_;
  std::string fixed_headers_;
  Credentials credentials_;
  std::set<std::string> logged_warnings_;
  std::map<std::pair<Method, int>, prometheus::Counter*> counts_;
  std::map<Method, prometheus::Histogram*> durations_;
};

}  // namespace jobflow::kube
