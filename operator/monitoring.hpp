// What the health and metrics ports answer.
#pragma once

#include <string_view>

#include "kube/net/server.hpp"

namespace jobflow::app {

// Neither port reads a body.
inline constexpr kube::ServerLimits monitoring_limits{.body_size = 1024};

// `obstacle` says why the process is not ready, or is empty.
kube::ServerReply answer_health(const kube::ServerRequest& request, std::string_view obstacle);
kube::ServerReply answer_metrics(const kube::ServerRequest& request);

}  // namespace jobflow::app
