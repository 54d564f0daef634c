#include <fmt/core.h>

#include <cstdlib>
#include <set>
#include <tuple>

#include "cli/cluster/stored_flow.hpp"
#include "cli/commands/commands.hpp"
#include "cli/render/render_plan.hpp"
#include "cli/render/terminal/words.hpp"
#include "validate/unknown_fields.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t most_templates_named = 5;

ObjectAction action_of(const DryRun& run) {
  if (!run.after) return ObjectAction::Refuse;
  if (!run.before) return ObjectAction::Create;
  return json::at(*run.before, "spec") == json::at(*run.after, "spec") ? ObjectAction::Keep : ObjectAction::Update;
}

class Planner {
 public:
  Planner(const PlanOptions& options, const ClusterOptions& where, const Console& console)
      : options_(options), chosen_ns_(where.ns), console_(console), cluster_(where) {}

  PlanView plan(const std::vector<Manifest>& manifests) && {
    // Templates first, so that a flow knows which ones will exist.
    for (const Manifest& manifest : manifests) {
      if (manifest.kind == Kind::JobTemplate) plan_template(manifest);
    }
    for (const Manifest& manifest : manifests) {
      if (manifest.kind == Kind::JobFlow) plan_flow(manifest);
    }
    return std::move(view_);
  }

 private:
  std::string namespace_of(const Manifest& manifest) const {
    return manifest.ns().empty() ? cluster_.ns() : std::string(manifest.ns());
  }

  void report(const Problems& problems) {
    view_.problems.insert(view_.problems.end(), problems.begin(), problems.end());
  }

  DryRun try_apply(const Manifest& manifest) {
    const std::string ns = namespace_of(manifest);
    DryRun run;
    if (!chosen_ns_.empty() && ns != chosen_ns_) {
      const auto message = fmt::format(R"("{}" does not match --namespace "{}")", ns, chosen_ns_);
      run.refusals = {manifest.problem("metadata.namespace", message)};
    } else if (!seen_.emplace(manifest.kind, ns, manifest.name()).second && !manifest.name().empty()) {
      run.refusals = {manifest.problem("metadata.name", "given more than once, so the outcome depends on timing")};
    } else {
      run = dry_run(cluster_, manifest, ns, options_.apply);
    }
    if (run.after) warn_of_unknown_fields(manifest);
    report(run.refusals);
    return run;
  }

  // The server lets these pass where the CRD leaves a part open.
  void warn_of_unknown_fields(const Manifest& manifest) const {
    for (const Problem& problem : manifest.problems(validate::unknown_fields(*manifest.object))) {
      console_.warn(fmt::format("{}:{}: {}: {}", problem.file, problem.line, problem.field, problem.message));
    }
  }

  void plan_template(const Manifest& manifest) {
    view_.templates.push_back({namespace_of(manifest), std::string(manifest.name()), action_of(try_apply(manifest))});
  }

  void plan_flow(const Manifest& manifest) {
    const DryRun run = try_apply(manifest);
    FlowPlan& plan = view_.flows.emplace_back(
        FlowPlan{.ns = namespace_of(manifest), .name = std::string(manifest.name()), .action = action_of(run)});
    if (!run.after) return;

    // The dry run's answer holds the status too, and a newer one than `before` does.
    const StoredFlow after(*run.after);
    model::Errors errors = after.flow.errors;
    if (errors.empty()) errors = plan_edit(run, after, plan);
    if (errors.empty()) return warn_of_missing_templates(after.flow, plan);
    plan.action = ObjectAction::Refuse;
    report(manifest.problems(errors));
  }

  // Returns why the operator would not carry the edit out.
  model::Errors plan_edit(const DryRun& run, const StoredFlow& after, FlowPlan& plan) {
    if (!after.flow.spec.managed_by.empty() && after.flow.spec.managed_by != model::operator_name) {
      console_.warn(fmt::format("jobflow \"{}\" is managed by {}, which may not follow this plan", plan.name,
                                after.flow.spec.managed_by));
    }
    if (!run.before) {
      plan.steps = plan_steps({}, {}, after.flow, {});
      return plan::preview(after.flow, std::nullopt, {}).refusals;
    }
    const StoredFlow before(*run.before);
    Forecast outcome = forecast(after.flow, after.stored, jobs_for_forecast(cluster_, after.flow, console_));
    plan.fields = changed_policies(*run.before, *run.after);
    plan.steps = plan_steps(view_flow(before.flow, after.stored), before.flow.spec, after.flow, outcome);
    // An earlier edit that the operator has yet to see.
    if (plan.count(StepAction::Keep) < plan.steps.size()) plan.action = ObjectAction::Update;
    return std::move(outcome.refusals);
  }

  void warn_of_missing_templates(const model::Flow& flow, const FlowPlan& plan) {
    std::set<std::string_view> to_start;
    for (const StepPlan& step : plan.steps) {
      if (step.action != StepAction::Keep && step.action != StepAction::Restore) to_start.insert(step.name);
    }
    std::set<std::string, std::less<>> missing;
    for (const model::Step& step : flow.spec.steps) {
      const bool needed = !step.template_name.empty() && to_start.contains(step.name);
      if (needed && !seen_.contains({Kind::JobTemplate, plan.ns, step.template_name}))
        missing.insert(step.template_name);
    }
    if (missing.empty()) return;
    try {
      cluster_.list(job_templates.collection(plan.ns), [&](const json::Value& object) {
        missing.erase(std::string(json::text(json::at(object, "metadata", "name"))));
      });
    } catch (const RequestError& error) {
      if (error.code != http::forbidden) throw;
      return;  // only a hint is lost
    }
    if (missing.empty()) return;
    console_.warn(fmt::format("steps of \"{}\" will be Blocked until these JobTemplates exist: {}", plan.name,
                              name_list(std::vector(missing.begin(), missing.end()), most_templates_named)));
  }

  const PlanOptions& options_;
  const std::string chosen_ns_;
  const Console& console_;
  Cluster cluster_;
  std::set<std::tuple<Kind, std::string, std::string>> seen_;
  PlanView view_;
};

}  // namespace

int run_plan(const PlanOptions& options, const ClusterOptions& where, const Console& console) {
  const ManifestSet files = read_files(options.files);
  if (files.problems.empty() && files.manifests.empty()) throw std::runtime_error("no JobFlow or JobTemplate found");
  const PlanView plan = files.problems.empty() ? Planner(options, where, console).plan(files.manifests)
                                               : PlanView{.problems = files.problems};
  if (options.output == Output::Json) {
    console.print(render_plan_json(plan));
  } else {
    console.print(render_plan(plan, {.style = console.style(), .all = options.all}));
    console.print_diagnostics(render_problems(plan.problems, console.error_style()));
  }
  return plan.problems.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace jobflow::cli
