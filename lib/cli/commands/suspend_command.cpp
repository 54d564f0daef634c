#include <fmt/core.h>

#include <cstdlib>

#include "base/text.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/commands/commands.hpp"

namespace jobflow::cli {
namespace {

bool is_suspended(const json::Value& flow) {
  return json::is_true(json::at(flow, "spec", "suspend"));
}

}  // namespace

int run_suspend(const SuspendOptions& options, const ClusterOptions& where, const Console& console) {
  Cluster cluster(where);
  std::string_view outcome = options.suspend ? "already suspended" : "is not suspended";
  if (is_suspended(get_flow(cluster, options.name)) != options.suspend) {
    const std::string target = job_flows.object(cluster.ns(), options.name);
    const json::Document written = cluster.call({.method = kube::Method::Patch,
                                                 .target = kube::with_query(target, "fieldManager", field_manager),
                                                 .body = fmt::format(R"({{"spec":{{"suspend":{}}}}})", options.suspend),
                                                 .content_type = kube::media::merge_patch});
    if (is_suspended(written) != options.suspend) {
      throw std::runtime_error(
          "the cluster has Volcano's stock JobFlow CRD, which drops `suspend`: install manifests/volcano");
    }
    outcome = options.suspend ? "suspended" : "resumed";
  }
  console.print(fmt::format("jobflow.flow.volcano.sh/{} {}\n", printable(options.name), outcome));
  return EXIT_SUCCESS;
}

}  // namespace jobflow::cli
