#include "controller/act/full_namespaces.hpp"

#include <array>

#include "base/text.hpp"

namespace jobflow::controller {
namespace {

// Longer than the pause between the tries of refused creates, which renew it.
constexpr Duration lifetime = std::chrono::seconds(3);

constexpr std::array<std::string_view, 2> causes = {"exceeded quota: ", "unable to create new content in namespace "};

}  // namespace

std::optional<model::Note> FullNamespaces::note_reply(const Scope& scope, const kube::Response& reply) {
  if (reply.ok()) refusals_.erase(scope);
  if (reply.code != 403) return std::nullopt;
  const std::string message = reply.message();
  for (const std::string_view cause : causes) {
    const std::size_t at = message.find("is forbidden: " + std::string(cause));
    if (at == std::string::npos) continue;
    const Instant now = loop_.now();
    std::erase_if(refusals_, [&](const auto& entry) { return entry.second.until <= now; });
    const std::string words = shorten(message.substr(message.find(cause, at)), max_refusal_bytes);
    return (refusals_[scope] = {{std::string(create_refused), "The server refuses new jobs: " + words}, now + lifetime})
        .why;
  }
  return std::nullopt;
}

std::optional<model::Note> FullNamespaces::find(const Scope& scope) const {
  const auto found = refusals_.find(scope);
  return found != refusals_.end() && found->second.until > loop_.now() ? std::optional(found->second.why)
                                                                       : std::nullopt;
}

}  // namespace jobflow::controller
