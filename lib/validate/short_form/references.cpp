#include "validate/short_form/references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <iterator>
#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "model/pipeline/artifacts.hpp"
#include "model/pipeline/resolve.hpp"
#include "validate/short_form/read_for_each.hpp"
#include "validate/short_form/read_short_form.hpp"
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

[[noreturn]] void refuse_reference(const model::Reference& reference, std::string_view cause) {
  throw model::InvalidValue(fmt::format("{}: {}", shorten(reference.text, max_name_length), cause));
}

// What a JobFlowTemplate hands back is known only once its child has run.
bool declares(const json::Value& step, const model::Reference& reference) {
  const std::string_view field = reference.kind == Kind::Artifact ? "artifacts" : "outputs";
  if (const json::Value& flow = at(step, "flow"); !flow.IsNull())
    return at(flow, "spec").IsNull() || !at(flow, "spec", field, reference.name).IsNull();
  if (reference.kind == Kind::Artifact) return !at(step, field, reference.name).IsNull();
  return !at(step, "outputFiles", reference.name).IsNull() ||
         std::ranges::count(json::items(at(step, field)) | std::views::take(model::max_outputs), reference.name,
                            json::text) > 0;
}

class ReferenceSearch {
 public:
  ReferenceSearch(const Field& spec, model::Flow& flow)
      : spec_(spec), flow_(flow), stand_ins_(model::trial_values(flow)) {
    for (const json::Value& step : json::items(at(spec.value(), "flows"))) {
      written_.emplace(json::text(at(step, "name")), &step);
    }
    result_.filled = json::clone(spec.value());
  }

  Searched run(model::FlowShortForm form) && {
    flow_.spec.short_form = model::Sparse(form);
    const std::size_t shared_bytes = search_flow();
    form.used_params.assign(params_.begin(), params_.end());
    flow_.spec.short_form = model::Sparse(std::move(form));

    in_step_ = true;
    fan_outs_ = FanOuts(spec_, flow_, [this](const model::Reference& reference) { check(reference); });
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
    search_handed_back();
    return std::move(result_);
  }

 private:
  void check(const model::Reference& reference) {
    const auto refuse = [&](std::string_view cause) { refuse_reference(reference, cause); };
    if (!reference.default_text && reference.text.find(":-") != std::string_view::npos)
      refuse("only an output can have a default");
    if (model::parse_artifact_reference(reference.text) && reference.kind == Kind::Unknown)
      refuse("an artifact is a folder, so it can only stand in `inputs`");
    if (reference.kind == Kind::Unknown) {
      refuse(
          "a reference is $(params.NAME), $(item.NAME), $(steps.STEP.outputs.NAME), "
          "$(steps.STEP.outputs.NAME:-DEFAULT), $(steps.STEP.results), "
          "$(steps.STEP.state), $(flow.name), $(flow.namespace), $(flow.uid), $(flow.outcome) or $(flow.failedSteps); "
          "write $$( for none");
    }
    if (reference.kind == Kind::Param) {
      if (!flow_.spec.short_form->params.contains(reference.name)) refuse("there is no such parameter in spec.params");
      params_.emplace(reference.name);
    }
    if (reference.tells_outcome() && !in_finally_step_) refuse("only a finally step can know this");
    if (reference.names_step()) check_step(reference);
    if (reference.default_text.value_or("").find("$(") != std::string_view::npos)
      refuse("a default is a plain text that ends at the first `)`, so it cannot hold another $(…)");
    if (reference.kind == Kind::ItemValue && fan_outs_.find(step_) == nullptr)
      refuse("only the job and the `if` of a step with forEach can refer to an item");
  }

  void check_step(const model::Reference& reference) {
    const auto refuse = [&](std::string_view cause) { refuse_reference(reference, cause); };
    if (!in_step_) refuse("the flow's own fields may not refer to steps");
    const auto step = written_.find(reference.step);
    if (step == written_.end()) refuse("there is no such step");
    if (reference.kind == Kind::Artifact && !declares(*step->second, reference))
      refuse("that step declares no such artifact");
    if (reference.kind == Kind::Output && !declares(*step->second, reference))
      refuse("that step declares no such output");
    const bool fans_out = !at(*step->second, "forEach").IsNull();
    if (reference.kind == Kind::Results && !fans_out) refuse("only a step with forEach has results");
    if (reference.kind == Kind::Output && fans_out && !fan_outs_.has_twin(step_, reference.step))
      refuse("each item of that step has outputs of its own; use its results, or forEach.of");
    steps_.emplace(reference.step);
    const bool gathers = reference.kind == Kind::Artifact && fans_out && !fan_outs_.has_twin(step_, reference.step);
    if (gathers) check_gathered_items(reference);
    // Whoever gathers artifacts depends on the items as a reader of `results` does.
    if (reference.kind == Kind::Results || gathers) results_.emplace(reference.step);
  }

  void check_gathered_items(const model::Reference& reference) const {
    const FanOut* source = fan_outs_.find(reference.step);
    if (source == nullptr || !source->for_each.list || source->for_each.list->size() <= model::max_gathered_items)
      return;
    refuse_reference(reference, fmt::format("that step has {} items, and one input can gather at most {}",
                                            source->for_each.list->size(), model::max_gathered_items));
  }

  void search_inputs(const Field& inputs) {
    for (const auto& [path, input] : json::members(inputs.value())) {
      const Field field = inputs.entry(json::text(path));
      try {
        const auto reference = model::parse_artifact_reference(json::text(field.value()));
        if (!reference) {
          throw model::InvalidValue(
              "must be $(steps.STEP.artifacts.NAME) or $(inputs.NAME), which may end in `:-)` if it can be left out");
        }
        if (reference->kind == Kind::Artifact) check_step(*reference);
      } catch (const model::InvalidValue& error) {
        field.report(model::ErrorType::Invalid, error.what());
      }
    }
  }

  // The flow's own `outputs` and `artifacts` may refer to any step, as a step that is no twin does.
  void search_handed_back() {
    step_ = {};
    in_finally_step_ = false;
    values::Filler filler = new_filler();
    report_failure([&] { filler.fill_env(flow_.spec.short_form->outputs, "spec.outputs"); });
    search_inputs(spec_["artifacts"]);
  }

  bool is_valid_here(const model::Reference& reference) try {
    check(reference);
    return stand_in(reference).has_value();
  } catch (const model::InvalidValue&) {
    return false;
  }

  // A script's language may use `$(…)` itself, so only what would be a valid reference is taken for a mistake.
  void search_script(const Field& script) {
    for (std::string_view rest = json::text(script.value()); const auto reference = model::take_reference(rest);) {
      if (!is_valid_here(*reference)) continue;
      return script.report_text(model::ErrorType::Invalid, reference->text,
                                "nothing is substituted in a script; pass the value through `env`");
    }
  }

  std::optional<std::string_view> stand_in(const model::Reference& reference) const {
    const FanOut* fan_out = reference.kind == Kind::ItemValue ? fan_outs_.find(step_) : nullptr;
    if (fan_out == nullptr || !fan_out->stand_in) return stand_ins_(reference);
    const auto value = std::ranges::find(*fan_out->stand_in, reference.name, &model::ItemValue::name);
    if (value == fan_out->stand_in->end()) refuse_reference(reference, "not every item of the step has such a value");
    return value->text;
  }

  bool is_the_same_for_every_item(const model::Requirement& requirement) const {
    const auto is_the_same = [&](std::string_view text) {
      while (const auto reference = model::take_reference(text)) {
        const bool of_twin =
            reference->names_step() && reference->kind != Kind::Results && fan_outs_.has_twin(step_, reference->step);
        if (of_twin || reference->kind == Kind::ItemValue) return false;
      }
      return true;
    };
    return is_the_same(requirement.value) && std::ranges::all_of(requirement.values, is_the_same);
  }

  // Once the step has been searched.
  void add_for_each(const Field& step, SearchedStep& searched) {
    const FanOut* fan_out = fan_outs_.find(step_);
    if (fan_out == nullptr) return;
    model::ForEach for_each = fan_out->for_each;
    steps_.insert(for_each.sources.begin(), for_each.sources.end());
    for_each.waits_for_all = results_.contains(for_each.of) || json::text(step["approval"].value()) == "Required";
    std::vector<model::Requirement>& requirements = searched.form.requirements;
    const auto of_items =
        std::ranges::stable_partition(requirements, [&](const auto& each) { return is_the_same_for_every_item(each); });
    for_each.step_requirements = requirements.size() - of_items.size();
    searched.for_each = std::make_shared<const model::ForEach>(std::move(for_each));
  }

  // An item waits for a twin by itself, and a `finally` step for all others.
  std::vector<std::string> implied_targets(const model::ForEach* for_each) const {
    Names targets;
    for (const std::string& name : steps_) {
      const bool gives_list = for_each != nullptr && std::ranges::binary_search(for_each->sources, name);
      const bool is_target = in_finally_step_ ? gives_list && json::is_true(at(*written_.at(name), "finally"))
                                              : results_.contains(name) || !fan_outs_.has_twin(step_, name);
      if (is_target) targets.insert(name);
    }
    if (for_each != nullptr && written_.contains(for_each->of)) targets.insert(for_each->of);
    return {targets.begin(), targets.end()};
  }

  values::Filler new_filler() {
    params_.clear();
    steps_.clear();
    results_.clear();
    const auto resolve = [this](const model::Reference& reference) {
      check(reference);
      return stand_in(reference);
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
    step_ = json::text(step["name"].value());
    in_finally_step_ = json::is_true(step["finally"].value());
    search_script(step["script"]);
    values::Filler filler = new_filler();
    SearchedStep& searched = result_.steps.emplace_back(SearchedStep{read_step_short_form(step)});
    model::StepShortForm& form = searched.form;
    report_failure([&] { filler.fill_env(form.settings.env, step["env"].path()); });
    for (const std::string_view key : {"pod", "container"}) fill(filler, filled, step, key);
    if (flow_.spec.short_form->references_in_jobs) {
      for (const std::string_view key : {"job", "patch"}) fill(filler, filled, step, key);
    }
    search_inputs((step["flow"].present() ? step["flow"] : step)["inputs"]);
    report_failure([&] { filler.fill_text(form.flow_params, step["flow"]["params"].path()); });
    // `if` is no part of the definition, so its parameters and results are never why a step reruns.
    form.used_params.assign(params_.begin(), params_.end());
    form.job_results_of.assign(results_.begin(), results_.end());
    fill(filler, filled, step, "if");
    fill(filler, filled, step, "locks");
    add_for_each(step, searched);
    form.referenced_steps.assign(steps_.begin(), steps_.end());
    form.results_of.assign(results_.begin(), results_.end());
    searched.implied_targets = implied_targets(searched.for_each.get());
    return filler.added_bytes();
  }

  const Field& spec_;
  model::Flow& flow_;
  const model::Resolve stand_ins_;
  std::unordered_map<std::string_view, const json::Value*> written_;  // each step, by its name
  FanOuts fan_outs_;
  std::string_view step_;
  bool in_step_ = false;
  bool in_finally_step_ = false;
  Names params_;  // that the present filler has met
  Names steps_;
  Names results_;
  Searched result_;
};

}  // namespace

Searched search_references(const Field& spec, model::Flow& flow) {
  return ReferenceSearch(spec, flow).run(read_flow_short_form(spec.value()));
}

void restore_references(const json::Value& spec, std::vector<SearchedStep> searched, model::Flow& flow) {
  for (std::size_t index = 0; index < std::min(searched.size(), flow.spec.steps.size()); ++index) {
    model::Step& step = flow.spec.steps[index];
    const json::Value& written = json::items(at(spec, "flows"))[index];
    if (at(written, "job").IsObject() && !step.is_sub_flow()) step.job = json::dump(at(written, "job"));
    if (!step.patch.empty()) step.patch = json::dump(at(written, "patch", "jobSpec"));
    std::vector<std::string>& targets = step.depends_on.targets;
    step.for_each = std::move(searched[index].for_each);
    if (step.for_each && !step.for_each->of.empty() && !has_plain_condition(step.depends_on)) {
      flow.errors.push_back({model::ErrorType::Forbidden, fmt::format("spec.flows[{}].dependsOn", index), "",
                             "with forEach.of, when, strategy and probe must be the defaults"});
    }
    if (step.finally || has_plain_condition(step.depends_on)) {
      const Names listed(targets.begin(), targets.end());
      std::ranges::set_difference(searched[index].implied_targets, listed, std::back_inserter(targets));
    }
    step.short_form = model::Sparse(std::move(searched[index].form));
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
