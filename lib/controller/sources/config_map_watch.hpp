// Watches the ConfigMaps of a namespace for as long as a step there depends on one. It keeps only their digests.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "controller/context.hpp"
#include "kube/watch/reflector.hpp"
#include "model/sources.hpp"

namespace jobflow::controller {

class ConfigMapWatch {
 public:
  ConfigMapWatch(const Context& context, const std::string& ns);

  // Null until the first list is whole, and while the watch is broken: a cache key must not name old code.
  const model::ConfigMapVersions* versions() const { return synced_ && !is_broken_ ? &versions_ : nullptr; }
  // Why the operator may not list the ConfigMaps, or empty.
  const std::string& refusal() const { return refusal_; }

  // Each listener is told the name of a ConfigMap whose data has changed, or an empty name if any may have. Its key is
  // its owner's address.
  std::map<const void*, std::function<void(std::string_view)>> listeners;

 private:
  void on_changed(const json::Value& object);
  void on_listed();
  void on_failed(const kube::Response& reply);
  void set_broken(bool is_broken);
  void notify(std::string_view name) const;

  model::ConfigMapVersions versions_;
  std::set<std::string> unlisted_;  // known, and not yet seen in the list that is under way
  std::string refusal_;
  bool synced_ = false;
  bool is_broken_ = false;
  kube::Reflector reflector_;
};

// The watches that the flows of each namespace share.
class ConfigMapWatches {
 public:
  explicit ConfigMapWatches(const Context& context) : context_(context) {}

  std::shared_ptr<ConfigMapWatch> open(const std::string& ns);

 private:
  const Context& context_;
  std::map<std::string, std::weak_ptr<ConfigMapWatch>> watches_;
};

}  // namespace jobflow::controller
