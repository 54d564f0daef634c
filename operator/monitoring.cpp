#include "monitoring.hpp"

#include <string>

#include "base/metrics.hpp"
#include "base/process_metrics.hpp"

namespace jobflow::app {

// Everything runs on one thread, so any answer at all shows that the process is alive.
net::ServerReply answer_health(const net::ServerRequest& request, std::string_view obstacle) {
  if (request.path != "/healthz" && request.path != "/readyz") {
    return {.code = 404, .body = "the paths are /healthz and /readyz\n"};
  }
  if (request.path == "/readyz" && !obstacle.empty()) return {.code = 503, .body = std::string(obstacle) + "\n"};
  return {.body = "ok\n"};
}

net::ServerReply answer_metrics(const net::ServerRequest& request) {
  if (request.path != "/metrics") return {.code = 404, .body = "the path is /metrics\n"};
  update_process_metrics();
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = metrics_text()};
}

}  // namespace jobflow::app
