#include "cli/cluster/stored_flow.hpp"

#include <fmt/core.h>

#include "store/load_flow.hpp"
#include "store/restore.hpp"
#include "validate/validate.hpp"

namespace jobflow::cli {

StoredFlow::StoredFlow(const json::Value& object)
    : flow(store::load_flow(object, {})),
      stored(store::read_status(object, flow)),
      awaited_restore(store::awaited_restore(object)) {}

FlowView StoredFlow::view() const {
  FlowView shown = view_flow(flow, stored);
  if (awaited_restore) shown.awaited_restore = awaited_restore->message;
  return shown;
}

FlowView view_any_flow(const json::Value& object) try {
  return StoredFlow(object).view();
} catch (const store::UnreadableRecord& error) {
  FlowView view = view_flow(store::load_flow(object, {}), {});
  view.problems.push_back(fmt::format("its record cannot be read: {}", error.what()));
  return view;
}

std::runtime_error no_such_flow(const Cluster& cluster, std::string_view name) {
  return std::runtime_error(fmt::format(R"(jobflow "{}" not found in namespace "{}")", name, cluster.ns()));
}

json::Document get_flow(Cluster& cluster, std::string_view name) {
  std::optional<json::Document> object = cluster.find(job_flows.object(cluster.ns(), name));
  if (!object) throw no_such_flow(cluster, name);
  return std::move(*object);
}

}  // namespace jobflow::cli
