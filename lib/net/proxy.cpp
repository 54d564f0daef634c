#include "net/proxy.hpp"

#include <arpa/inet.h>
#include <boost/algorithm/string/case_conv.hpp>

#include <array>
#include <charconv>
#include <stdexcept>
#include <string>

#include "base/system.hpp"

namespace jobflow::net {
namespace {

// IPv4 is kept in its IPv6-mapped form.
using IpAddress = std::array<unsigned char, 16>;
constexpr unsigned address_bits = 128;

std::optional<IpAddress> parse_ip(std::string_view text) {
  const std::string ipv6 = (text.find(':') == std::string_view::npos ? "::ffff:" : "") + std::string(text);
  IpAddress address{};
  return inet_pton(AF_INET6, ipv6.c_str(), address.data()) == 1 ? std::optional(address) : std::nullopt;
}

bool in_network(const IpAddress& address, std::string_view cidr) {
  const std::size_t slash = cidr.find('/');
  const auto network = parse_ip(cidr.substr(0, slash));
  unsigned length = address_bits + 1;
  std::from_chars(cidr.data() + slash + 1, cidr.data() + cidr.size(), length);
  if (!network || length > address_bits) return false;
  if (cidr.find(':') == std::string_view::npos) length += address_bits - 32;
  if (length > address_bits) return false;
  for (unsigned bit = 0; bit < length; ++bit) {
    if (((address[bit / 8] ^ (*network)[bit / 8]) & (0x80U >> bit % 8)) != 0) return false;
  }
  return true;
}

bool names(std::string_view entry, const Url& server) {
  if (entry == "*") return true;
  const auto address = parse_ip(server.host);
  if (entry.find('/') != std::string_view::npos) return address && in_network(*address, entry);

  const std::size_t colon = entry.rfind(':');
  if (colon != std::string_view::npos && !parse_ip(entry) && !entry.ends_with(']')) {
    if (entry.substr(colon + 1) != std::to_string(server.port)) return false;
    entry = entry.substr(0, colon);
  }
  if (entry.starts_with('[') && entry.ends_with(']')) entry = entry.substr(1, entry.size() - 2);
  if (address) return address == parse_ip(entry);

  if (entry.starts_with("*.")) entry.remove_prefix(1);
  if (entry.starts_with('.')) return server.host.ends_with(entry);
  return !entry.empty() && (server.host == entry || server.host.ends_with("." + std::string(entry)));
}

std::string either_variable(const char* upper, const char* lower) {
  const std::string value = environment(upper);
  return value.empty() ? environment(lower) : value;
}

}  // namespace

Url parse_proxy(std::string_view text) {
  Url proxy = parse_url(text, "http");
  if (proxy.scheme == "socks5h") proxy.scheme = "socks5";
  if (proxy.scheme != "http" && proxy.scheme != "https" && proxy.scheme != "socks5") {
    throw std::runtime_error("the scheme must be http, https or socks5");
  }
  return proxy;
}

bool bypasses_proxy(const Url& server, std::string_view no_proxy) {
  std::string list = "localhost,127.0.0.0/8,::1," + std::string(no_proxy) + ",";
  boost::algorithm::to_lower(list);
  std::erase(list, ' ');
  for (std::string_view rest = list; !rest.empty(); rest.remove_prefix(rest.find(',') + 1)) {
    if (names(rest.substr(0, rest.find(',')), server)) return true;
  }
  return false;
}

std::optional<Url> proxy_from_environment(const Url& server) {
  const bool tls = server.scheme == "https";
  const char* variable = tls ? "HTTPS_PROXY" : "HTTP_PROXY";
  const std::string proxy = either_variable(variable, tls ? "https_proxy" : "http_proxy");
  if (proxy.empty() || bypasses_proxy(server, either_variable("NO_PROXY", "no_proxy"))) return std::nullopt;
  try {
    return parse_proxy(proxy);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string(variable) + ": " + error.what());
  }
}

}  // namespace jobflow::net
