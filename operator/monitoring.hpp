// What the health and metrics ports answer.
#pragma once

#include <string_view>

#include "net/server.hpp"

namespace jobflow::app {

// Neither port reads a body.
inline constexpr net::ServerLimits monitoring_limits{.body_size = 1024};

// `obstacle` says why the process is not ready, or is empty.
net::ServerReply answer_health(const net::ServerRequest& request, std::string_view obstacle);
net::ServerReply answer_metrics(const net::ServerRequest& request);

}  // namespace jobflow::app
