#include "cli/commands/check/plan_command.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>

#include "cli/cluster/stored_flow.hpp"
#include "cli/cluster/stored_schedule.hpp"
#include "cli/commands/syntax/flags.hpp"
#include "cli/input/text_warnings.hpp"
#include "cli/preview/job_trials.hpp"
#include "cli/preview/previewer.hpp"
#include "cli/render/render_plan.hpp"
#include "cli/render/terminal/words.hpp"
#include "schedule/decide.hpp"
#include "store/load_flow.hpp"
#include "validate/schema/unknown_fields.hpp"
#include "validate/short_form/room_warnings.hpp"

namespace jobflow::cli {
namespace {

struct PlanOptions {
  FileOptions files;
  ApplyOptions apply;
  Output output = Output::Text;
  bool all = false;
};

constexpr std::size_t most_templates_named = 5;

ObjectAction action_of(const DryRun& run) {
  if (!run.after) return ObjectAction::Refuse;
  if (!run.before) return ObjectAction::Create;
  return json::at(*run.before, "spec") == json::at(*run.after, "spec") ? ObjectAction::Keep : ObjectAction::Update;
}

// The steps that have yet to start, or will start again. Those that the edit affects come first.
std::vector<model::StepIndex> steps_to_start(const model::Flow& flow, const FlowPlan& plan) {
  std::map<std::string_view, StepAction> actions;
  for (const StepPlan& step : plan.steps) {
    const bool waits = step.state == model::StepState::Waiting || step.state == model::StepState::Blocked;
    const bool starts = step.action == StepAction::Add || step.action == StepAction::Rerun ||
                        step.action == StepAction::Unskip || step.adds_items;
    if (starts || (waits && step.action != StepAction::Skip)) actions.emplace(step.name, step.action);
  }
  std::vector<model::StepIndex> steps;
  for (model::StepIndex index = 0; index < flow.spec.steps.size(); ++index) {
    if (actions.contains(flow.spec.steps[index].name)) steps.push_back(index);
  }
  std::ranges::stable_partition(
      steps, [&](model::StepIndex index) { return actions.at(flow.spec.steps[index].name) != StepAction::Keep; });
  return steps;
}

class PlanCommand {
 public:
  PlanCommand(const PlanOptions& options, const ClusterOptions& where, const Console& console)
      : options_(options), chosen_ns_(where.ns), console_(console), cluster_(where) {}

  PlanView plan(const ManifestSet& files) && {
    // Flows come last, so that they know what will exist.
    std::set<std::string> edited;  // the namespaces in which a source may change
    for (const Manifest& config_map : files.config_maps) {
      previewer_of(namespace_of(config_map)).add_config_map(*config_map.object);
      edited.insert(namespace_of(config_map));
    }
    for (const Manifest& manifest : files.manifests) {
      if (manifest.kind == ManifestKind::JobTemplate || manifest.kind == ManifestKind::JobFlowTemplate)
        plan_template(manifest);
      if (manifest.kind == ManifestKind::JobKind) plan_kind(manifest);
      if (manifest.kind == ManifestKind::ArtifactStore) plan_store(manifest);
    }
    for (const Manifest& manifest : files.manifests) {
      if (manifest.kind == ManifestKind::JobFlow) plan_flow(manifest, try_apply(manifest));
      if (manifest.kind == ManifestKind::CronJobFlow) plan_schedule(manifest);
    }
    for (const std::vector<ObjectPlan>* templates : {&view_.templates, &view_.flow_templates}) {
      for (const ObjectPlan& each : *templates) {
        if (each.action == ObjectAction::Update) edited.insert(each.ns);
      }
    }
    for (const std::string& ns : edited) plan_other_flows(ns);
    return std::move(view_);
  }

  PlanView plan(const Manifest& manifest, const DryRun& run, std::size_t most_trials) && {
    most_trials_ = most_trials;
    report_on(manifest, run);
    plan_flow(manifest, run);
    return std::move(view_);
  }

 private:
  std::string namespace_of(const Manifest& manifest) const {
    if (manifest.kind == ManifestKind::JobKind) return "";
    return manifest.ns().empty() ? cluster_.ns() : std::string(manifest.ns());
  }

  void report(const Problems& problems) {
    view_.problems.insert(view_.problems.end(), problems.begin(), problems.end());
  }

  DryRun try_apply(const Manifest& manifest) {
    const std::string ns = namespace_of(manifest);
    DryRun run;
    if (!chosen_ns_.empty() && !ns.empty() && ns != chosen_ns_) {
      const auto message = fmt::format(R"("{}" does not match --namespace "{}")", ns, chosen_ns_);
      run.refusals = {manifest.problem("metadata.namespace", message)};
    } else if (!seen_.emplace(manifest.kind, ns, manifest.name()).second && !manifest.name().empty()) {
      run.refusals = {manifest.problem("metadata.name", "given more than once, so the outcome depends on timing")};
    } else {
      run = dry_run(cluster_, manifest, ns, options_.apply);
    }
    report_on(manifest, run);
    return run;
  }

  void report_on(const Manifest& manifest, const DryRun& run) {
    const std::string ns = namespace_of(manifest);
    const bool has_templates = run.after && manifest.has_steps();
    warn(text_warnings(manifest,
                       [&](std::string_view name) { return has_templates ? templates_of(ns).find(name) : nullptr; }));
    // The server lets these pass where the CRD leaves a part open.
    if (run.after) warn(manifest.problems(validate::unknown_fields(*manifest.object)));
    report(run.refusals);
  }

  void warn(const Problems& problems) { view_.warnings.insert(view_.warnings.end(), problems.begin(), problems.end()); }

  void plan_template(const Manifest& manifest) {
    const DryRun run = try_apply(manifest);
    (manifest.kind == ManifestKind::JobTemplate ? view_.templates : view_.flow_templates)
        .push_back({namespace_of(manifest), std::string(manifest.title()), action_of(run)});
    if (run.after) previewer_of(namespace_of(manifest)).add_template(*run.after);
  }

  void plan_kind(const Manifest& manifest) {
    const DryRun run = try_apply(manifest);
    view_.kinds.push_back({"", std::string(manifest.title()), action_of(run)});
    if (run.after) cluster_.assume(job_kinds.object("", manifest.name()), *run.after);
  }

  bool is_in_files(const std::string& ns, const std::string& template_name) const {
    if (!template_name.starts_with(model::flow_template_prefix))
      return seen_.contains({ManifestKind::JobTemplate, ns, template_name});
    return seen_.contains(
        {ManifestKind::JobFlowTemplate, ns, template_name.substr(model::flow_template_prefix.size())});
  }

  void plan_store(const Manifest& manifest) {
    const DryRun run = try_apply(manifest);
    view_.stores.push_back({namespace_of(manifest), std::string(manifest.title()), action_of(run)});
    if (run.after) previewer_of(namespace_of(manifest)).add_store(*run.after);
  }

  void plan_schedule(const Manifest& manifest) {
    const DryRun run = try_apply(manifest);
    SchedulePlan& plan = view_.schedules.emplace_back(
        SchedulePlan{namespace_of(manifest), std::string(manifest.title()), action_of(run)});
    if (!run.after) return;
    const schedule::Instant now = present_second(cluster_);
    const schedule::CronFlow after = schedule::read_cron_flow(*run.after, {}, now);
    report(manifest.problems(after.errors));
    if (!after.errors.empty()) plan.action = ObjectAction::Refuse;
    if (const auto next = schedule::decide(after, {}, now, now).next) plan.next_time = after.times.zone().format(*next);
  }

  void plan_flow(const Manifest& manifest, const DryRun& run) {
    FlowPlan& plan = view_.flows.emplace_back(
        FlowPlan{.ns = namespace_of(manifest), .name = std::string(manifest.title()), .action = action_of(run)});
    if (!run.after) return;

    // The dry run's answer holds the status too, and a newer one than `before` does.
    const StoredFlow after(*run.after);
    model::Errors errors = after.flow.errors;
    if (errors.empty()) errors = plan_edit(run, after, plan);
    if (errors.empty()) return look_ahead(manifest, after.flow, plan);
    plan.action = ObjectAction::Refuse;
    report(manifest.problems(errors));
  }

  TreePreview preview(const model::Flow& flow, model::StoredStatus stored, const model::JobTable* jobs) {
    return previewer_of(flow.meta.ns).preview(flow, std::move(stored), jobs);
  }

  // Returns why the operator would not carry the edit out.
  model::Errors plan_edit(const DryRun& run, const StoredFlow& after, FlowPlan& plan) {
    if (!after.flow.spec.managed_by.empty() && after.flow.spec.managed_by != model::operator_name) {
      console_.warn(fmt::format("jobflow \"{}\" is managed by {}, which may not follow this plan", plan.name,
                                after.flow.spec.managed_by));
    }
    if (!run.before) {
      TreePreview outcome = preview(after.flow, {}, nullptr);
      plan.steps = plan_steps({}, {}, after.flow, {{.items = outcome.items, .reused = outcome.reused}});
      return std::move(outcome.refusals);
    }
    const StoredFlow before(*run.before);
    TreePreview outcome = preview(after.flow, store::read_status(*run.after, before.flow),
                                  jobs_for_preview(cluster_, before, console_).get());
    plan.fields = changed_policies(*run.before, *run.after);
    plan.steps = plan_steps(view_flow(before.flow, after.stored), before.flow.spec, after.flow, outcome);
    // An earlier edit that the operator has yet to see.
    if (plan.count(StepAction::Keep) < plan.steps.size()) plan.action = ObjectAction::Update;
    return std::move(outcome.refusals);
  }

  // Those that are not in the files, but have run a template or read a ConfigMap that is.
  void plan_other_flows(const std::string& ns) try {
    std::vector<StoredFlow> users;
    cluster_.list(job_flows.collection(ns), [&](const json::Value& object) {
      const model::Flow flow = store::load_flow(object, {});
      if (!flow.errors.empty() || seen_.contains({ManifestKind::JobFlow, ns, flow.meta.name})) return;
      const auto is_edited = [&](const model::Step& step) {
        return is_in_files(ns, step.template_name) || previewer_of(ns).has_changed_config_map(flow, step);
      };
      if (std::ranges::any_of(flow.spec.steps, is_edited)) users.emplace_back(object);
    });
    for (const StoredFlow& user : users) {
      const TreePreview outcome = preview(user.flow, user.stored, jobs_for_preview(cluster_, user, console_).get());
      FlowPlan plan{.ns = ns,
                    .name = user.flow.meta.name,
                    .action = ObjectAction::Update,
                    .steps = plan_steps(user.view(), user.flow.spec, user.flow, outcome)};
      if (plan.count(StepAction::Keep) == plan.steps.size()) plan.action = ObjectAction::Keep;
      const bool is_touched = plan.action == ObjectAction::Update || !outcome.behind_templates.empty();
      if (is_touched && outcome.refusals.empty()) view_.flows.push_back(std::move(plan));
    }
  } catch (const RequestError& error) {
    if (error.code != http::forbidden) throw;
    console_.warn(fmt::format(
        "the flows of {} cannot be listed, so those that use these templates or ConfigMaps are not shown", ns));
  }

  // For what would show only once a step starts.
  void look_ahead(const Manifest& manifest, const model::Flow& flow, const FlowPlan& plan) {
    const NamespaceTemplates& templates = templates_of(plan.ns);
    const FindTemplate find_template = [&](std::string_view name) { return templates.find(name); };
    const std::vector<model::StepIndex> steps = steps_to_start(flow, plan);
    if (templates.complete()) warn_of_missing_templates(flow, steps, plan);
    warn(unmatched_patches(manifest, find_template));
    warn(manifest.problems(validate::room_warnings(flow)));
    const JobTrials trials = try_jobs(cluster_, manifest, flow, steps, find_template, most_trials_);
    warn(trials.warnings);
    report(trials.refusals);
  }

  Previewer& previewer_of(const std::string& ns) {
    return previewers_.try_emplace(ns, cluster_, ns, console_).first->second;
  }
  const NamespaceTemplates& templates_of(const std::string& ns) { return previewer_of(ns).templates(); }

  void warn_of_missing_templates(const model::Flow& flow, const std::vector<model::StepIndex>& steps,
                                 const FlowPlan& plan) {
    std::set<std::string> missing;
    for (const model::StepIndex index : steps) {
      const std::string& name = flow.spec.steps[index].template_name;
      const bool exists = templates_of(plan.ns).find(name) != nullptr || is_in_files(plan.ns, name);
      if (!name.empty() && !exists) missing.insert(name);
    }
    if (missing.empty()) return;
    console_.warn(fmt::format("steps of \"{}\" will be Blocked until these JobTemplates exist: {}", plan.name,
                              name_list(std::vector(missing.begin(), missing.end()), most_templates_named)));
  }

  const PlanOptions& options_;
  const std::string chosen_ns_;
  const Console& console_;
  Cluster cluster_;
  std::set<std::tuple<ManifestKind, std::string, std::string>> seen_;
  std::map<std::string, Previewer> previewers_;  // by namespace
  std::size_t most_trials_ = model::max_steps;
  PlanView view_;
};

int run_plan(const PlanOptions& options, const ClusterOptions& where, const Console& console) {
  const ManifestSet files = read_files(options.files);
  if (files.problems.empty() && files.manifests.empty() && files.config_maps.empty())
    throw std::runtime_error("no JobFlow or JobTemplate found");
  const PlanView plan =
      files.problems.empty() ? PlanCommand(options, where, console).plan(files) : PlanView{.problems = files.problems};
  for (const Problem& warning : plan.warnings) console.warn(as_warning(warning));
  if (options.output == Output::Json) {
    console.print(render_plan_json(plan));
  } else {
    console.print(render_plan(plan, {.style = console.style(), .all = options.all}));
    console.print_diagnostics(render_problems(plan.problems, console.error_style()));
  }
  return plan.problems.empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

PlanView plan_dry_run(const Manifest& manifest, const DryRun& run, std::size_t most_trials, const ClusterOptions& where,
                      const Console& console) {
  return PlanCommand({}, where, console).plan(manifest, run, most_trials);
}

void add_plan(Parser& parser) {
  Command command = parser.add("plan", "Show what applying a file would add, cancel, rerun and keep",
                               {"kubectl jobflow plan -f training.yaml",
                                "kubectl kustomize . | kubectl jobflow plan --server-side -f - -o json"});
  PlanOptions& options = command.runs(run_plan);
  add_files(command, options.files).required();
  const Flag server_side = command.flag("--server-side", options.apply.server_side, "Plan a server-side apply");
  command.flag("--force-conflicts", options.apply.force_conflicts, "As in kubectl apply").needs(server_side);
  command.text({"--field-manager", "NAME", "As in kubectl apply"}, options.apply.field_manager);
  command.flag("--all", options.all, "List every step of a large flow");
  add_output(command, options.output, {{"text", Output::Text}, {"json", Output::Json}});
}

}  // namespace jobflow::cli
