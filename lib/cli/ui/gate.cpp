#include "cli/ui/gate.hpp"

#include <fmt/core.h>

namespace jobflow::cli::ui {
namespace {

// Digests are compared, so that the time taken tells nothing of the secret.
bool bears(const net::ServerRequest& request, const std::string& secret) {
  return hex_digest(request.authorization) == hex_digest("Bearer " + secret);
}

}  // namespace

bool Gate::is_local(const net::ServerRequest& request) {
  // Any port will do, since it may be forwarded.
  const std::string_view name = request.host.substr(0, request.host.rfind(':'));
  return (name == "127.0.0.1" || name == "localhost") &&
         (request.origin.empty() || request.origin == fmt::format("http://{}", request.host));
}

bool Gate::has_token(const net::ServerRequest& request) const {
  return bears(request, token_);
}

bool Gate::take_ticket(const net::ServerRequest& request) {
  if (!bears(request, ticket_)) return false;
  ticket_ = random_token();
  return true;
}

std::string Gate::headers(std::string_view nonce) {
  return fmt::format(
      "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; img-src 'self' "
      "data:; "
      "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n"
      "Cross-Origin-Opener-Policy: same-origin\r\n"
      "Cross-Origin-Resource-Policy: same-origin\r\n"
      "X-Content-Type-Options: nosniff\r\n"
      "Referrer-Policy: same-origin\r\n"
      "Cache-Control: no-store\r\n",
      nonce);
}

}  // namespace jobflow::cli::ui
