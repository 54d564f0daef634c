#include "kube/api.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "json/json.hpp"

namespace jobflow::kube {
namespace {

// Proxies answer with HTML or nothing, and a success holds an object, whose fields mean something else.
template <class... Keys>
std::string status_field(const std::string& body, Keys... path) {
  try {
    const json::Document status = json::parse(body);
    const std::string_view kind = json::text(json::at(status, "kind"));
    return std::string(kind.empty() || kind == "Status" ? json::text(json::at(status, path...)) : "");
  } catch (const json::ParseError&) {
    return {};
  }
}

}  // namespace

bool Response::not_found() const {
  return code == 404 && reason() == "NotFound" && !status_field(body, "details", "name").empty();
}

std::string Response::reason() const {
  return status_field(body, "reason");
}

// Admission comes before storage, so a webhook that is down has kept the write out.
bool Response::uncertain() const {
  if (code < 500) return delivery == Delivery::Unknown;
  return !status_field(body, "message").starts_with("Internal error occurred: failed calling webhook ");
}

std::string Response::message() const {
  std::string explanation = status_field(body, "message");
  // Of a patch that does not decode, the server quotes the whole object, whose variables may hold secrets.
  if (explanation.find(R"(patch: Invalid value: "{)") != std::string::npos) {
    const std::size_t end = std::max(explanation.rfind(R"(}": )") + 1, explanation.rfind(R"(}\n": )") + 1);
    explanation = end == 0 ? "" : explanation.substr(explanation.find(' ', end) + 1);
  }
  if (!explanation.empty()) return printable(explanation);
  return code != 0 ? fmt::format("HTTP {}", code) : printable(error);
}

}  // namespace jobflow::kube
