// The web view's server: each route that the page has, and no other.
#pragma once

#include "cli/past/log_url.hpp"
#include "cli/ui/browsing/browse.hpp"
#include "cli/ui/browsing/log_tails.hpp"
#include "cli/ui/editing/drafts.hpp"
#include "cli/ui/editing/rights.hpp"
#include "cli/ui/gate.hpp"

namespace jobflow::cli::ui {

// Watches and logs run on the loop of `live`. Other requests are made one at a time, with a session of their own.
class Routes {
 public:
  Routes(Cluster& live, ClusterOptions asking, const std::vector<std::string>& namespaces, bool read_only, LogUrl links)
      : asking_(std::move(asking)),
        read_only_(read_only),
        links_(std::move(links)),
        browser_(live, namespaces),
        logs_(live) {}

  const Gate& gate() const { return gate_; }
  net::ServerReply handle(const net::ServerRequest& request);

 private:
  std::string admit(const net::ServerRequest& request);
  std::string answer(std::string_view route, const Call& call);
  std::string answer_change(std::string_view route, const ClusterOptions& where, const Call& call);

  const ClusterOptions asking_;
  const bool read_only_;
  const LogUrl links_;
  Gate gate_;
  Browser browser_;
  LogTails logs_;
  Rights rights_;
  const Drafts drafts_{asking_.session->config.server};
};

}  // namespace jobflow::cli::ui
