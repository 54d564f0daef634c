#include "cli/ui/browsing/live_objects.hpp"

#include <fmt/core.h>

#include "store/fields.hpp"

namespace jobflow::cli::ui {
namespace {

constexpr std::size_t max_scopes = 250;

LiveObjects::Name name_of(const json::Value& object) {
  const json::Value& metadata = json::at(object, "metadata");
  return {store::text_at(metadata, "namespace"), store::text_at(metadata, "name")};
}

}  // namespace

const LiveObjects::Scope& LiveObjects::watch(const std::string& ns) {
  if (const auto covering = scopes_.find(scopes_.contains("") ? "" : ns); covering != scopes_.end())
    return covering->second;
  if (scopes_.size() == max_scopes)
    throw RequestError(http::bad_request, fmt::format("at most {} namespaces are watched one by one", max_scopes));
  Scope& scope = scopes_[ns];
  scope.reflector = std::make_unique<kube::Reflector>(cluster_.api(), cluster_.loop(),
                                                      kube::Selection{resource_, ns, labels_}, handler_for(ns, scope));
  ++revision_;
  return scope;
}

kube::ReflectorHandler LiveObjects::handler_for(const std::string& ns, Scope& scope) {
  const auto changed = [this](const json::Value& object) {
    if (!json::too_deep(object, 10 * json::max_depth))
      objects_[name_of(object)] = {json::dump(object), kube::version_of(object)};
    ++revision_;
  };
  const auto note = [this, &scope](std::optional<RequestError> failure) {
    revision_ += failure || scope.failure ? 1 : 0;
    scope.failure = std::move(failure);
  };
  return {.listing =
              [this, ns] {
                for (auto& [name, object] : objects_) object.listed = object.listed && !ns.empty() && name.first != ns;
              },
          .changed = changed,
          .listed =
              [this, ns, &scope](kube::Version) {
                std::erase_if(objects_, [&](const auto& entry) {
                  return !entry.second.listed && (ns.empty() || entry.first.first == ns);
                });
                scope.loaded = true;
                scope.failure.reset();
                ++revision_;
              },
          .deleted = [this](const json::Value& object) { revision_ += objects_.erase(name_of(object)); },
          .watching = [note] { note(std::nullopt); },
          .failed = [this, note](const kube::Response& reply) { note(cluster_.failure(reply)); }};
}

}  // namespace jobflow::cli::ui
