#include "kube/api.hpp"

#include <fmt/core.h>

#include "json/json.hpp"
#include "json/text.hpp"

namespace jobflow::kube {
namespace {

// Proxies answer with HTML or nothing, and a success holds an object, whose fields mean something else.
std::string status_field(const std::string& body, std::string_view field) {
  try {
    const json::Document status = json::parse(body);
    const std::string_view kind = json::text(json::at(status, "kind"));
    return std::string(kind.empty() || kind == "Status" ? json::text(json::at(status, field)) : "");
  } catch (const json::ParseError&) {
    return {};
  }
}

}  // namespace

std::string Response::reason() const {
  return status_field(body, "reason");
}

std::string Response::message() const {
  const std::string explanation = status_field(body, "message");
  if (!explanation.empty()) return json::printable(explanation);
  return code != 0 ? fmt::format("HTTP {}", code) : json::printable(error);
}

}  // namespace jobflow::kube
