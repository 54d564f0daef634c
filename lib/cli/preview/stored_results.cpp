#include "cli/preview/stored_results.hpp"

#include <fmt/core.h>

#include "cli/cluster/flow_jobs.hpp"
#include "jobs/jobs.hpp"
#include "store/step_result.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t max_lookups = 1000;

}  // namespace

plan::FindResult result_finder(Cluster& cluster, const model::Flow& flow, const KeySources& sources,
                               const Console& console) {
  return [&, sources, lookups = std::size_t{0}](const model::Step& step,
                                                const plan::NextJob& next) mutable -> std::optional<model::StepResult> {
    const json::Value* template_spec = sources.templates.find(step.template_name);
    if (lookups > max_lookups || (step.job.empty() && template_spec == nullptr)) return std::nullopt;
    const std::string text = step.job.empty() ? json::dump(*template_spec) : "";
    const model::JobKind kind = job_kind_in(cluster, step);
    const model::TopologyLevels no_levels;
    const jobs::Surroundings around{.artifacts = sources.artifacts, .config_maps = &sources.config_maps.versions()};
    const jobs::Order order{flow, step, next.attempt, kind, text, no_levels, next.values, next.item, around};
    // Only now are the ConfigMaps known that an item or an output names.
    if (!sources.config_maps.read(jobs::config_maps_in_job(order))) return std::nullopt;
    const std::string key = jobs::result_key(order, next.made_by_targets);
    if (key.empty()) return std::nullopt;

    const kube::Response reply = cluster.send({.target = step_results.object(flow.meta.ns, key)});
    const bool is_readable = reply.ok() || reply.code == http::not_found;
    lookups = is_readable ? lookups + 1 : max_lookups + 1;
    if (lookups > max_lookups) {
      console.warn(
          fmt::format("more of \"{}\" may be cached than is shown: {}", flow.meta.name,
                      is_readable ? fmt::format("only {} results were looked up", max_lookups) : reply.message()));
    }
    auto found = reply.ok() ? store::decode_result(json::parse(reply.body)) : std::nullopt;
    if (found && found->attempt != next.previous_attempt && jobs::writes_shared_volume(order)) return std::nullopt;
    return found;
  };
}

}  // namespace jobflow::cli
