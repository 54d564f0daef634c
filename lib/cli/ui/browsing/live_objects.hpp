// All objects of one kind that the user may read, kept up to date by watches.
#pragma once

#include <map>

#include "cli/cluster/cluster.hpp"
#include "kube/watch/reflector.hpp"

namespace jobflow::cli::ui {

class LiveObjects {
 public:
  struct Object {
    std::string text;
    kube::Version version = 0;
    std::string summary;  // its row in the page's list; empty until it is first asked for
    bool listed = true;   // false while a list that is under way has yet to show it
  };
  struct Scope {
    std::unique_ptr<kube::Reflector> reflector;
    bool loaded = false;
    std::optional<RequestError> failure;  // of its last request
  };
  using Name = std::pair<std::string, std::string>;  // with its namespace first

  LiveObjects(Cluster& cluster, kube::Resource resource, std::string_view labels = {})
      : cluster_(cluster), resource_(resource), labels_(labels) {}

  // Starts to watch the namespace unless a scope covers it already, and returns its scope. An empty namespace stands
  // for all.
  const Scope& watch(const std::string& ns);

  const std::map<std::string, Scope>& scopes() const { return scopes_; }
  std::map<Name, Object>& objects() { return objects_; }
  // This number changes whenever a scope or an object does.
  std::uint64_t revision() const { return revision_; }

 private:
  kube::ReflectorHandler handler_for(const std::string& ns, Scope& scope);

  Cluster& cluster_;
  const kube::Resource resource_;
  const std::string labels_;  // a selector
  std::map<std::string, Scope> scopes_;
  std::map<Name, Object> objects_;
  std::uint64_t revision_ = 0;
};

}  // namespace jobflow::cli::ui
