// Chooses a proxy as Go programs do.
#pragma once

#include <optional>
#include <string_view>

#include "net/url.hpp"

namespace jobflow::net {

// Accepts http, https and socks5 URLs, and throws std::runtime_error for anything else.
Url parse_proxy(std::string_view text);

// Reads HTTPS_PROXY, HTTP_PROXY and NO_PROXY, in upper or lower case. Throws std::runtime_error.
std::optional<Url> proxy_from_environment(const Url& server);

// True for loopback, and for a server that the NO_PROXY list names.
bool bypasses_proxy(const Url& server, std::string_view no_proxy);

}  // namespace jobflow::net
