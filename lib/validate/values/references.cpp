#include "validate/values/references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <iterator>
#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "model/values/resolve.hpp"
#include "validate/values/read_short_form.hpp"
#include "values/filler.hpp"

namespace jobflow::validate {
namespace {

using json::at;
using Kind = model::Reference::Kind;
using Names = std::set<std::string, std::less<>>;

bool has_plain_condition(const model::DependsOn& depends_on) {
  return depends_on.when == model::When::Succeeded && depends_on.strategy == model::Quantifier::All &&
         !depends_on.probe;
}

class Search {
 public:
  Search(const Field& spec, model::Flow& flow) : spec_(spec), flow_(flow), stand_ins_(model::trial_values(flow)) {
    for (const json::Value& step : json::items(at(spec.value(), "flows"))) {
      outputs_.emplace(json::text(at(step, "name")), &at(step, "outputs"));
    }
    result_.filled.CopyFrom(spec.value(), result_.filled.GetAllocator());
  }

  Searched run(model::FlowShortForm form) && {
    flow_.spec.short_form = model::Sparse(form);
    const std::size_t shared_bytes = search_flow();
    form.used_params.assign(params_.begin(), params_.end());
    flow_.spec.short_form = model::Sparse(std::move(form));

    std::size_t bytes = 0;
    for (const Field& step : spec_["flows"].items()) {
      bytes +=
          shared_bytes + search_step(step, json::items(*json::find(result_.filled, "flows"))[result_.steps.size()]);
      if (bytes <= values::max_flow_bytes) continue;
      step.report(model::ErrorType::Forbidden,
                  fmt::format("with its values, and the flow's env and pod in each step, the flow passes {} MiB here",
                              values::max_flow_bytes >> 20U));
      break;
    }
    return std::move(result_);
  }

 private:
  void check(const model::Reference& reference) {
    const auto refuse = [&](std::string_view cause) {
      throw model::InvalidValue(fmt::format("{}: {}", shorten(reference.text, max_name_length), cause));
    };
    if (reference.kind == Kind::Unknown) {
      refuse(
          "a reference is $(params.NAME), $(steps.STEP.outputs.NAME), $(steps.STEP.state), $(flow.name), "
          "$(flow.namespace), $(flow.uid), $(flow.outcome) or $(flow.failedSteps); write $$( for none");
    }
    if (reference.kind == Kind::Param) {
      if (!flow_.spec.short_form->params.contains(reference.name)) refuse("there is no such parameter in spec.params");
      params_.emplace(reference.name);
    }
    if (reference.tells_outcome() && !in_finally_step_) refuse("only a finally step can know this");
    if (!reference.names_step()) return;
    if (!in_step_) refuse("the flow's own fields may not refer to steps");
    const auto step = outputs_.find(reference.step);
    if (step == outputs_.end()) refuse("there is no such step");
    const auto is_it = [&](const json::Value& name) { return json::text(name) == reference.name; };
    const auto declared = json::items(*step->second);
    if (reference.kind == Kind::Output &&
        std::ranges::none_of(declared.first(std::min(declared.size(), model::max_outputs)), is_it)) {
      refuse("that step declares no such output");
    }
    steps_.emplace(reference.step);
  }

  values::Filler new_filler() {
    params_.clear();
    steps_.clear();
    const auto resolve = [this](const model::Reference& reference) {
      check(reference);
      return stand_ins_(reference);
    };
    return {resolve, model::Escape::WhereNeeded};
  }

  template <class Fill>
  void report_failure(const Fill& fill) {
    try {
      fill();
    } catch (const values::InvalidField& error) {
      // As an error of type, it hides those that only follow from the reference being left in place.
      flow_.errors.push_back({model::ErrorType::TypeInvalid, error.path, "", error.what()});
    }
  }

  void fill(values::Filler& filler, json::Value& holder, const Field& field, std::string_view key) {
    json::Value* value = json::find(holder, key);
    if (value != nullptr)
      report_failure([&] { filler.fill(*value, result_.filled.GetAllocator(), field[key].path()); });
  }

  // Returns what the flow's own fields add to each step.
  std::size_t search_flow() {
    values::Filler filler = new_filler();
    const model::PodSettings& settings = flow_.spec.short_form->settings;
    report_failure([&] { filler.fill_env(settings.env, "spec.env"); });
    fill(filler, result_.filled, spec_, "pod");
    if (json::Value* workspace = json::find(result_.filled, "workspace"))
      fill(filler, *workspace, spec_["workspace"], "claimName");
    constexpr std::size_t variable_bytes = 32;
    std::size_t bytes = settings.pod.size() + filler.added_bytes();
    for (const auto& [name, value] : settings.env) bytes += variable_bytes + name.size() + value.size();
    return bytes;
  }

  std::size_t search_step(const Field& step, json::Value& filled) {
    in_step_ = true;
    in_finally_step_ = json::is_true(step["finally"].value());
    values::Filler filler = new_filler();
    model::StepShortForm& form = result_.steps.emplace_back(read_step_short_form(step));
    report_failure([&] { filler.fill_env(form.settings.env, step["env"].path()); });
    for (const std::string_view key : {"pod", "container"}) fill(filler, filled, step, key);
    if (flow_.spec.short_form->references_in_jobs) {
      for (const std::string_view key : {"job", "patch"}) fill(filler, filled, step, key);
    }
    // `if` is no part of the definition, so its parameters are never why a step reruns.
    form.used_params.assign(params_.begin(), params_.end());
    fill(filler, filled, step, "if");
    form.referenced_steps.assign(steps_.begin(), steps_.end());
    return filler.added_bytes();
  }

  const Field& spec_;
  model::Flow& flow_;
  const model::Resolve stand_ins_;
  std::unordered_map<std::string_view, const json::Value*> outputs_;  // by step
  bool in_step_ = false;
  bool in_finally_step_ = false;
  Names params_;  // that the present filler has met
  Names steps_;
  Searched result_;
};

}  // namespace

Searched search_references(const Field& spec, model::Flow& flow) {
  return Search(spec, flow).run(read_flow_short_form(spec.value()));
}

void restore_references(const json::Value& spec, std::vector<model::StepShortForm> forms, model::Flow& flow) {
  for (std::size_t index = 0; index < std::min(forms.size(), flow.spec.steps.size()); ++index) {
    model::Step& step = flow.spec.steps[index];
    const json::Value& written = json::items(at(spec, "flows"))[index];
    if (at(written, "job").IsObject()) step.job = json::dump(at(written, "job"));
    if (!step.patch.empty()) step.patch = json::dump(at(written, "patch", "jobSpec"));
    std::vector<std::string>& targets = step.depends_on.targets;
    if (!step.finally && has_plain_condition(step.depends_on)) {
      const Names listed(targets.begin(), targets.end());
      std::ranges::set_difference(forms[index].referenced_steps, listed, std::back_inserter(targets));
    }
    step.short_form = model::Sparse(std::move(forms[index]));
  }
}

void check_referenced_ancestors(model::Flow& flow) {
  const std::vector<model::Step>& steps = flow.spec.steps;
  const auto needs_check = [](const model::Step& step) {
    return !step.short_form->referenced_steps.empty() && !step.finally && !has_plain_condition(step.depends_on);
  };
  if (std::ranges::none_of(steps, needs_check)) return;

  std::unordered_map<std::string_view, model::StepIndex> positions;
  for (model::StepIndex index = 0; index < steps.size(); ++index) positions.emplace(steps[index].name, index);
  std::vector<std::bitset<model::max_steps>> ancestors(steps.size());
  for (const model::StepIndex index : flow.graph.order) {
    for (const model::StepIndex target : flow.graph.targets[index]) (ancestors[index] |= ancestors[target]).set(target);
    if (steps[index].finally) continue;
    for (const std::string& name : steps[index].short_form->referenced_steps) {
      const auto found = positions.find(name);
      if (found == positions.end() || ancestors[index][found->second] || flow.errors.size() >= model::max_errors)
        continue;
      flow.errors.push_back(
          {model::ErrorType::Invalid, fmt::format("spec.flows[{}].dependsOn.targets", index), "",
           fmt::format("must lead to step {}: a step with a when, strategy or probe may refer only to its "
                       "targets and their ancestors",
                       model::shown(name))});
    }
  }
}

}  // namespace jobflow::validate
