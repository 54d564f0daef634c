// Asks the API server what the user may change, so that the page offers nothing else.
#pragma once

#include <map>
#include <tuple>

#include "cli/ui/call.hpp"

namespace jobflow::cli::ui {

class Rights {
 public:
  // Whether the user may create flows in the call's namespace.
  bool may_create(Cluster& cluster, const Call& call) { return allows(cluster, "create", call.ns, ""); }
  bool may_edit(Cluster& cluster, const Call& call) { return allows(cluster, "patch", call.ns, call.name); }

 private:
  bool allows(Cluster& cluster, const std::string& verb, const std::string& ns, const std::string& name);

  // The server's answers, by verb, namespace and name. All are forgotten at `expiry_`.
  std::map<std::tuple<std::string, std::string, std::string>, bool> known_;
  Instant expiry_;
};

}  // namespace jobflow::cli::ui
