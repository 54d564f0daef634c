// Keeps other users of this machine, and other sites in the browser, from the user's cluster.
#pragma once

#include <optional>

#include "base/digest.hpp"
#include "net/server.hpp"

namespace jobflow::cli::ui {

class Gate {
 public:
  const std::string& token() const { return token_; }
  // The browser is started with this ticket in place of the token, since others can read its command line. The ticket
  // can be exchanged for the token once.
  const std::string& ticket() const { return ticket_; }

  // Whether the request was sent to a loopback name, by our own page or by no page at all.
  static bool is_local(const net::ServerRequest& request);
  bool has_token(const net::ServerRequest& request) const;
  bool take_ticket(const net::ServerRequest& request);

  // The security headers of every reply. `nonce` lets the editor add its styles.
  static std::string headers(std::string_view nonce);

 private:
  std::string token_ = random_token();
  std::string ticket_ = random_token();
};

}  // namespace jobflow::cli::ui
