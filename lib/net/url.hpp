// The address of a server or a proxy.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace jobflow::net {

struct Url {
  std::string scheme;
  std::string host;  // in lower case; an IPv6 address has no brackets
  std::uint16_t port = 0;
  std::string path;  // escaped, with no slash at its end
  std::string user;
  std::string password;

  // Leaves out the user and password, so the result is safe to log.
  std::string text() const;
};

// `default_scheme` applies if the text has none. Throws std::runtime_error, whose message never quotes the text, since
// that may hold a password.
Url parse_url(std::string_view text, std::string_view default_scheme);

// "host:port", with brackets around an IPv6 address.
std::string authority(std::string_view host, std::uint16_t port);

// Escapes whatever a request line cannot hold in a path and query. Escapes that are there already stay.
std::string escape_target(std::string_view target);

}  // namespace jobflow::net
