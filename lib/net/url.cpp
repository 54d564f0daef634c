#include "net/url.hpp"

#include <fmt/core.h>
#include <boost/url/encode.hpp>
#include <boost/url/grammar/hexdig_chars.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <boost/url/url.hpp>

#include <charconv>
#include <stdexcept>

namespace jobflow::net {
namespace {

namespace urls = boost::urls;

std::uint16_t default_port(std::string_view scheme) {
  if (scheme == "https") return 443;
  return scheme == "http" ? 80 : 1080;
}

// Boost 1.81 lets some numbers above 65535 wrap around.
std::uint16_t parse_port(std::string_view digits) {
  std::uint16_t port = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), port);
  if (port == 0) throw std::runtime_error("the port is not valid");
  return port;
}

}  // namespace

std::string Url::text() const {
  return fmt::format("{}://{}{}", scheme, authority(host, port), path);
}

Url parse_url(std::string_view text, std::string_view default_scheme) {
  const bool has_scheme = text.find("://") != std::string_view::npos;
  const std::string whole = has_scheme ? std::string(text) : fmt::format("{}://{}", default_scheme, text);
  const auto parsed = urls::parse_uri(whole);
  if (!parsed || parsed->encoded_host().empty()) throw std::runtime_error("not a valid URL");
  urls::url source(*parsed);
  source.normalize_scheme().normalize_authority();

  Url url{.scheme = source.scheme(),
          .host = source.host_address(),
          .port = source.port().empty() ? default_port(source.scheme()) : parse_port(source.port()),
          .path = std::string(source.encoded_path().data(), source.encoded_path().size()),
          .user = source.user(),
          .password = source.password()};
  url.path.erase(url.path.find_last_not_of('/') + 1);
  return url;
}

std::string authority(std::string_view host, std::uint16_t port) {
  const bool ipv6 = host.find(':') != std::string_view::npos;
  return ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

std::string escape_target(std::string_view target) {
  constexpr urls::grammar::lut_chars allowed = urls::pchars + "/?";
  std::string escaped = target.starts_with('/') ? "" : "/";
  for (; !target.empty(); target.remove_prefix(1)) {
    const bool begins_escape = target.size() > 2 && target[0] == '%' && urls::grammar::hexdig_chars(target[1]) &&
                               urls::grammar::hexdig_chars(target[2]);
    escaped += begins_escape ? "%" : urls::encode(target.substr(0, 1), allowed);
  }
  return escaped;
}

}  // namespace jobflow::net
