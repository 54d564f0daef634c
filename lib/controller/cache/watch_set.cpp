#include "controller/cache/watch_set.hpp"

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

namespace jobflow::controller {

WatchSet::WatchSet(const Context& context, kube::Resource resource, std::string_view labels, Need need,
                   WatchHandler handler, std::string_view fields)
    : handler_(std::move(handler)) {
  std::set<std::string> namespaces(context.options.namespaces.begin(), context.options.namespaces.end());
  if (namespaces.empty()) namespaces.emplace();
  for (const std::string& ns : namespaces) {
    Scope& scope = scopes_.emplace_back(Scope{ns});
    kube::ReflectorHandler events{
        .listing = [this, &scope] { scope.epoch = ++epoch_; },
        .changed = [this, &scope](const json::Value& object) { handler_.changed(object, scope.epoch); },
        .listed = [this, &scope](kube::Version version) { finish_list(scope, version); },
        .deleted = handler_.deleted,
        .watching =
            [this, &scope] {
              // A right may be taken away and given back between two lists.
              if (scope.synced && synced() && !std::exchange(refusal_, {}).empty() && handler_.refused)
                handler_.refused();
              if (handler_.watching) handler_.watching();
            },
        .failed =
            [this](const kube::Response& reply) {
              if (reply.code != 403 || !refusal_.empty()) return;
              refusal_ = reply.message();
              if (handler_.refused) handler_.refused();
            }};
    if (need == Need::Optional) events.absent = [this, &scope] { finish_list(scope, std::nullopt); };
    scope.reflector = std::make_unique<kube::Reflector>(
        context.api, context.loop, kube::Selection{resource, ns, std::string(labels), std::string(fields)},
        std::move(events));
  }
}

void WatchSet::finish_list(Scope& scope, std::optional<kube::Version> version) {
  const bool still_absent = !version && !scope.served && scope.current;
  scope.synced = scope.current = true;
  scope.served = version.has_value();
  if (synced()) refusal_.clear();
  scope.resting = !scope.served;
  if (still_absent) return;
  if (!version) scope.epoch = ++epoch_;
  listed_version_ = std::max(listed_version_, version.value_or(0));
  handler_.listed({scope.ns, scope.epoch, version.value_or(std::numeric_limits<kube::Version>::max()), scope.served});
}

void WatchSet::relist() {
  for (Scope& scope : scopes_) {
    scope.current = scope.resting = false;
    scope.reflector->relist();
  }
}

void WatchSet::look_again() {
  for (Scope& scope : scopes_) {
    if (std::exchange(scope.resting, false)) scope.reflector->relist();
  }
}

bool WatchSet::synced() const {
  return std::ranges::all_of(scopes_, &Scope::synced);
}

bool WatchSet::current() const {
  return std::ranges::all_of(scopes_, &Scope::current);
}

bool WatchSet::served() const {
  return std::ranges::all_of(scopes_, &Scope::served);
}

}  // namespace jobflow::controller
