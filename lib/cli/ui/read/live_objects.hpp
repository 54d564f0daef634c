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
    std::string summary;  // for a list; empty until it is first asked for
    bool listed = true;   // by the list that is under way
  };
  struct Scope {
    std::unique_ptr<kube::Reflector> reflector;
    bool loaded = false;
    std::optional<RequestError> failure;  // of its last request
  };
  using Name = std::pair<std::string, std::string>;  // with its namespace first

  LiveObjects(Cluster& cluster, kube::Resource resource, std::string_view labels = {})
      : cluster_(cluster), resource_(resource), labels_(labels) {}

  // An empty namespace stands for all. Returns the scope that covers it.
  const Scope& watch(const std::string& ns);

  const std::map<std::string, Scope>& scopes() const { return scopes_; }
  std::map<Name, Object>& objects() { return objects_; }
  // Changes whenever any of those does.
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
