// Network checks of one address, as an interface, so that a simulation can answer them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/loop.hpp"

namespace jobflow::net {

struct HttpCheck {
  std::string path;  // may hold a query; whatever a request target cannot hold is escaped
  std::string header_name;
  std::string header_value;
};

struct Endpoint {
  std::string ip;  // a literal address: nothing is resolved, and no proxy is used
  std::uint16_t port = 0;
  std::optional<HttpCheck> http;  // if absent, the check passes as soon as the connection is accepted
};

class NetworkProbe {
 public:
  virtual ~NetworkProbe() = default;

  // Reports the cause of a failure, or an empty text for a pass, within two seconds. HTTP passes with a code from 200
  // to 399; a redirect is not followed and the body is not read.
  [[nodiscard]] virtual Pending check(const Endpoint& endpoint, std::function<void(std::string failure)> done) = 0;
};

}  // namespace jobflow::net
