// Watches one resource in each namespace that the operator serves.
#pragma once

#include <list>

#include "controller/context.hpp"
#include "kube/watch/reflector.hpp"

namespace jobflow::controller {

// Numbers the lists that a WatchSet has begun. A cache notes the epoch in which it last saw each object, so that it can
// tell which objects a later list lacked.
using Epoch = std::uint32_t;

// Describes a list whose last page has arrived.
struct Listed {
  std::string_view scope;  // a namespace, or empty for all
  Epoch epoch = 0;
  kube::Version version = 0;
  bool served = true;

  // Whether a cached object was missing from the list, though the list is recent enough to have had it.
  bool lacks(std::string_view ns, Epoch seen, kube::Version seen_version) const {
    return (scope.empty() || scope == ns) && seen < epoch && seen_version <= version;
  }
};

struct WatchHandler {
  std::function<void(const json::Value&, Epoch)> changed;
  std::function<void(const json::Value&)> deleted;
  // Also called, with the highest version, when an optional resource turns out not to be served.
  std::function<void(const Listed&)> listed;
  std::function<void()> watching;  // optional, as is the next
  std::function<void()> refused;   // the operator may not list the resource
};

class WatchSet {
 public:
  enum class Need : std::uint8_t { Required, Optional };

  WatchSet(const Context& context, kube::Resource resource, std::string_view labels, Need need, WatchHandler handler,
           std::string_view fields = {});

  // Lists everything again. current() is false until those lists have ended.
  void relist();
  // Asks again for a resource that was not served.
  void look_again();

  bool synced() const;   // every scope has been listed, or found not served
  bool current() const;  // the same, since the last relist()
  bool served() const;
  // Why the operator may not list the resource, or empty.
  const std::string& refusal() const { return refusal_; }
  // The newest version at which a list was whole. A watch reports only what happened after its list.
  kube::Version listed_version() const { return listed_version_; }

 private:
  struct Scope {
    std::string ns;
    std::unique_ptr<kube::Reflector> reflector;
    Epoch epoch = 0;
    bool synced = false;
    bool current = false;
    bool served = false;
    bool resting = false;
  };

  void finish_list(Scope& scope, std::optional<kube::Version> version);

  WatchHandler handler_;
  std::list<Scope> scopes_;
  std::string refusal_;
  Epoch epoch_ = 0;
  kube::Version listed_version_ = 0;
};

}  // namespace jobflow::controller
