#include "cli/ui/editing/rights.hpp"

namespace jobflow::cli::ui {
namespace {

constexpr Duration remembered_time = std::chrono::seconds(10);

}  // namespace

bool Rights::allows(Cluster& cluster, const std::string& verb, const std::string& ns, const std::string& name) {
  if (cluster.loop().now() >= expiry_) {
    known_.clear();
    expiry_ = cluster.loop().now() + remembered_time;
  }
  if (const auto found = known_.find({verb, ns, name}); found != known_.end()) return found->second;
  return known_[{verb, ns, name}] = cluster.allows(verb, job_flows, name);
}

}  // namespace jobflow::cli::ui
