#include "cli/preview/job_trials.hpp"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "base/text.hpp"
#include "cli/cluster/flow_jobs.hpp"
#include "jobs/jobs.hpp"
#include "model/pipeline/resolve.hpp"
#include "store/load_flow.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t max_cause_bytes = 600;

// Only the operator knows the node label of each domain.
model::TopologyLevels stand_in_levels() {
  model::TopologyLevels levels;
  for (const std::string_view domain : model::topology_domains) levels.emplace(domain, domain);
  return levels;
}

// An owner reference can take rights that the operator has and the user has not.
std::string without_owner(const std::string& body) {
  json::Document job = json::parse(body);
  json::Editor(job).object("metadata").erase("ownerReferences");
  return json::dump(job);
}

// Only the operator may create a child. A stand-in for an output or an item's value may be of the wrong type.
std::optional<std::string> error_in_child(const model::Step& step, const std::string& body) {
  const std::string& params = step.short_form->flow_params;
  if (params.find("$(item") != std::string::npos || params.find("$(steps.") != std::string::npos) return std::nullopt;
  const model::Errors errors = store::load_flow(json::parse(body), {}).errors;
  return errors.empty() ? std::nullopt : std::optional(model::to_string(errors.front()));
}

class Trials {
 public:
  Trials(Cluster& cluster, const Manifest& manifest, const model::Flow& flow)
      : cluster_(cluster), manifest_(manifest), flow_(flow) {}

  void try_step(model::StepIndex index, std::string_view template_spec) {
    const model::Step& step = flow_.spec.steps[index];
    const auto report = [&](Problems& problems, std::string_view verdict, std::string_view cause) {
      problems.push_back(
          manifest_.problem(fmt::format("spec.flows[{}]", index),
                            fmt::format("step {} {}: {}", step.name, verdict, shorten(cause, max_cause_bytes))));
    };
    const model::JobKind kind = job_kind_in(cluster_, step);
    if (!kind->is_built_in && !kind->description) {
      const kube::Response& reply = cluster_.get_cached(description_path(kind));
      if (reply.code != http::not_found) return report(found.warnings, "could not be tried", reply.message());
      return report(found.warnings, "will be Blocked", fmt::format("no JobKind describes the kind {}", kind->title));
    }
    const model::AttemptRecord attempt{.item = step.fans_out() ? model::no_item + 1 : model::no_item};
    const auto result =
        jobs::render({flow_, step, attempt, kind, template_spec, levels_, model::trial_values(flow_, step)});
    if (const auto* note = std::get_if<model::Note>(&result)) {
      return report(found.refusals, note->reason == model::failure::invalid_value ? "would fail" : "would be Blocked",
                    note->message);
    }
    const auto& [body, job] = std::get<jobs::Rendered>(result);
    if (!job.note->reason.empty() && step.job.empty()) report(found.warnings, "will run, but", job.note->message);
    if (step.is_sub_flow()) {
      if (const auto error = error_in_child(step, body)) report(found.refusals, "would be Blocked", *error);
      return;
    }
    try_to_create(job.kind, body, report);
  }

  JobTrials found;

 private:
  using Report = std::function<void(Problems&, std::string_view verdict, std::string_view cause)>;

  void try_to_create(const model::JobKind& kind, const std::string& body, const Report& report) {
    if (untried_kinds_.contains(kind)) return;
    const std::string target =
        kube::with_query(resource_of(kind).collection(flow_.meta.ns), "fieldValidation", "Strict");
    const kube::Response response = cluster_.send({.method = kube::Method::Post,
                                                   .target = kube::with_query(target, "dryRun", "All"),
                                                   .body = without_owner(body)});
    // The name is checked last, so a job that is there already has passed all else.
    if (response.ok() || response.code == http::conflict) return;
    if (response.code == 0) throw cluster_.failure(response);
    if (response.code == http::bad_request || response.code == http::unprocessable) {
      return report(found.refusals, "would be Blocked", response.message());
    }
    // This says more of the user's rights, or of the cluster today, than of the job.
    untried_kinds_.insert(kind);
    const std::string_view title = kind->title;
    if (response.code == http::not_found && !cluster_.serves(resource_of(kind))) {
      return report(found.warnings, "will be Blocked", fmt::format("the cluster does not serve the kind {}", title));
    }
    report(found.warnings, fmt::format("and any later {} could not be tried", title), response.message());
  }

  Cluster& cluster_;
  const Manifest& manifest_;
  const model::Flow& flow_;
  const model::TopologyLevels levels_ = stand_in_levels();
  std::set<model::JobKind> untried_kinds_;
};

}  // namespace

JobTrials try_jobs(Cluster& cluster, const Manifest& manifest, const model::Flow& flow,
                   const std::vector<model::StepIndex>& steps, const FindTemplate& find_template, std::size_t most) {
  Trials trials(cluster, manifest, flow);
  std::set<std::tuple<std::string_view, std::string_view, std::string_view>> tried;
  for (const model::StepIndex index : steps) {
    const model::Step& step = flow.spec.steps[index];
    if (!tried.emplace(step.template_name, step.definition.text(), step.patch).second) continue;
    if (tried.size() > most) {
      trials.found.warnings.push_back(manifest.problem(
          "spec.flows", fmt::format("only the jobs of {} steps were tried; `kubectl jobflow plan` tries all", most)));
      break;
    }
    if (!step.job.empty()) {
      trials.try_step(index, "");
    } else if (const json::Value* spec = find_template(step.template_name)) {
      trials.try_step(index, json::dump(*spec));
    }
  }
  return std::move(trials.found);
}

}  // namespace jobflow::cli
