#include "validate/spec/read_spec.hpp"

#include "base/time.hpp"
#include "validate/inline_jobs/inline_job.hpp"
#include "validate/spec/check_sub_flow.hpp"
#include "validate/spec/read_policies.hpp"
#include "validate/spec/read_probe.hpp"

namespace jobflow::validate {
namespace {

// A stored format, since it is hashed.
constexpr std::string_view lone_container_job =
    R"({"apiVersion":"batch/v1","kind":"Job","spec":{"backoffLimit":0,)"
    R"("template":{"spec":{"restartPolicy":"Never","containers":[{"name":"main"}]}}}})";

// A bad name is kept, so that the steps which wait for it are not blamed too.
std::string read_name(const Field& name) {
  name.text(syntax::subdomain);
  return std::string(json::text(name.value()));
}

std::string read_pack_domain(const Field& constraint) {
  if (!constraint.object().present()) return {};
  return std::string(constraint["packDomain"].required().word().value_or(""));
}

model::DependsOn read_depends_on(const Field& field) {
  if (!field.object().present()) return {};
  model::DependsOn result{.targets = field["targets"].texts(),
                          .when = field["when"].choice<model::When>(),
                          .strategy = field["strategy"].choice<model::Quantifier>(),
                          .probe = read_probe(field["probe"])};
  if (result.probe && (result.when == model::When::Failed || result.when == model::When::Finished)) {
    field["probe"].report(model::ErrorType::Forbidden,
                          "a probe checks a running target, so it cannot go with when: Failed or Finished");
  }
  return result;
}

void read_definition(const Field& field, model::Step& step) {
  const Field template_name = field["template"];
  const Field job = field["job"].object();
  const Field patch = field["patch"].object()["jobSpec"].object();
  if (template_name.present() && job.present()) {
    job.report(model::ErrorType::Forbidden, "may not be set together with template");
  }
  if (is_lone_container(field.value())) {
    step.job = lone_container_job;
  } else if (!job.present()) {
    step.template_name = template_name.present() ? read_name(template_name) : step.name;
  }
  if (!job.shallow() || !field["patch"].shallow()) return;

  if (!json::members(patch.value()).empty()) step.patch = json::dump(patch.value());
  if (job.value().IsObject()) {
    step.job = json::dump(job.value());
    step.job_kind = check_inline_job(job, patch.value()).value_or(step.job_kind);
  }
}

// Nothing would end a bare pod that restarts for ever.
bool restarts_in_place(const Field& pod_spec) {
  const json::Value& policy = json::at(pod_spec.value(), "restartPolicy");
  return !policy.IsNull() && json::text(policy) != "Never";
}

// A patch of anything but the pod asks for what only a Job can do.
bool runs_as_pod(const Field& step, const Field& spec) {
  const auto patched = json::members(step["patch"]["jobSpec"].value());
  const bool can =
      is_lone_container(step.value()) &&
      std::ranges::all_of(patched, [](const auto& field) { return json::text(field.name) == "template"; }) &&
      !restarts_in_place(spec["pod"]) && !restarts_in_place(step["pod"]) &&
      !restarts_in_place(step["patch"]["jobSpec"]["template"]["spec"]);
  const Field own = step["runAs"];
  if (own.word() == "Pod" && !can) {
    own.report(model::ErrorType::Forbidden,
               "only a step that is one container, with no template, job or patch of the job's own fields, can be a "
               "Pod, and only under restartPolicy Never");
  }
  return can && json::text((own.present() ? own : spec["runAs"]).value()) == "Pod";
}

model::Step read_step(const Field& field, const Field& spec, const model::RetryPolicy& flow_retry, bool strict) {
  model::Step step;
  if (!field.object().value().IsObject()) return step;
  step.name = read_name(field["name"].required());
  if (field["flow"].present()) {
    read_sub_flow(field, strict, step);
  } else {
    read_definition(field, step);
  }
  step.runs_as_pod = runs_as_pod(field, spec);
  step.depends_on = read_depends_on(field["dependsOn"]);
  step.rerun = field["rerun"].integer().value_or(0);
  step.retry_failed = field["retry"].integer().value_or(0);
  const Field retry = field["retryPolicy"];
  step.retry = retry.present() ? read_retry_policy(retry, flow_retry) : flow_retry;
  step.timeout = read_time_limit(field["timeout"]);
  step.pending_timeout = read_time_limit(field["pendingTimeout"]);
  if (const Field cache = field["cache"].object(); cache.present())
    step.cache_max_age = read_time_limit(cache["maxAge"].required(), "leave out `cache` to reuse nothing");
  step.finally = field["finally"].flag().value_or(false);
  step.needs_approval = field["approval"].word() == "Required";
  step.pack_domain = read_pack_domain(field["topologyConstraint"]);
  return step;
}

model::RetainPolicy read_retain_policy(const Field& policy) {
  // To Volcano's Go types, an empty policy is an absent one.
  return policy.empty() ? model::RetainPolicy::Retain : policy.choice<model::RetainPolicy>();
}

}  // namespace

std::vector<model::Step> read_steps(const Field& spec, bool strict) {
  static_assert(max_items == model::max_steps, "the limit on every list is what limits the steps");
  const model::RetryPolicy flow_retry = read_retry_policy(spec["retryPolicy"], {});
  const std::vector<Field> fields = spec["flows"].items();
  std::vector<model::Step> steps;
  steps.reserve(fields.size());
  for (const Field& field : fields) steps.push_back(read_step(field, spec, flow_retry, strict));
  return steps;
}

model::FlowSpec read_settings(const Field& spec) {
  model::FlowSpec result;
  result.retain_policy = read_retain_policy(spec["jobRetainPolicy"]);
  result.update_policy = spec["updatePolicy"].choice<model::UpdatePolicy>();
  result.template_policy = spec["templatePolicy"].choice<model::TemplatePolicy>();
  result.suspend = spec["suspend"].flag().value_or(false);
  result.stop = spec["stop"].flag().value_or(false);
  result.timeout = read_time_limit(spec["timeout"]);
  if (const auto limit = spec["parallelism"].integer()) result.parallelism = static_cast<std::uint32_t>(*limit);
  if (const auto seconds = spec["ttlSecondsAfterFinished"].integer()) result.ttl = std::chrono::seconds(*seconds);
  spec["runAs"].word();
  if (const Field keep_for = spec["history"].object()["keepFor"]; const auto text = keep_for.text()) {
    result.history_keep_for = parse_duration(*text);
    if (!result.history_keep_for) keep_for.report(model::ErrorType::Invalid, "must be a duration such as 168h, or 0s");
  }
  // Kept even if it is bad: the flow is still not this operator's.
  spec["managedBy"].text(syntax::prefixed_path, max_label_length);
  result.managed_by = json::text(spec["managedBy"].value());
  result.success = read_success_policy(spec["successPolicy"]);
  result.failure = read_failure_policy(spec["failurePolicy"]);
  result.pack_domain = read_pack_domain(spec["topologyConstraint"]);
  return result;
}

}  // namespace jobflow::validate
