#include "validate/strict/check_scripts.hpp"

#include <fmt/core.h>

#include <map>
#include <ranges>

#include "model/pipeline/resolve.hpp"
#include "values/filled_step.hpp"
#include "values/shell_script.hpp"

namespace jobflow::validate {
namespace {

using Kind = model::Reference::Kind;

// For each name, a value of some item that is not safe in a script.
std::map<std::string_view, std::string_view> unsafe_item_values(const model::Step& step) {
  std::map<std::string_view, std::string_view> unsafe;
  if (!step.for_each || !step.for_each->list) return unsafe;
  for (const model::ItemValue& value : step.for_each->list->axes() | std::views::join | std::views::join) {
    if (!values::is_safe_in_script({Kind::ItemValue}, value.text)) unsafe.emplace(value.name, value.text);
  }
  return unsafe;
}

class ScriptSearch {
 public:
  ScriptSearch(const values::FilledStep& marked, model::Errors& errors) : marked_(marked), errors_(errors) {}

  void check_container(const json::Value& container, const std::string& path) {
    if (!container.IsObject() || errors_.size() >= model::max_errors) return;
    if (const auto script = values::find_unsafe_script(container, marked_.of_flow.env, marked_.own.env))
      errors_.push_back({model::ErrorType::Invalid, path + "." + script->path, "", script->cause});
  }

  // Each kind of job has its containers at the end of a row of these fields.
  void check_containers_in(const json::Value& holder, const std::string& path) {
    for (const std::string_view field : {"spec", "template"}) {
      if (const json::Value& inner = json::at(holder, field); inner.IsObject())
        check_containers_in(inner, fmt::format("{}.{}", path, field));
    }
    for (const std::string_view field : {"tasks", "replicatedJobs", "initContainers", "containers"}) {
      const auto parts = json::items(json::at(holder, field));
      for (std::size_t index = 0; index < parts.size(); ++index) {
        const std::string inner = fmt::format("{}.{}[{}]", path, field, index);
        if (field == "initContainers" || field == "containers") {
          check_container(parts[index], inner);
        } else {
          check_containers_in(parts[index], inner);
        }
      }
    }
  }

 private:
  const values::FilledStep& marked_;
  model::Errors& errors_;
};

void check_step(model::Flow& flow, const model::Step& step, const std::string& path) try {
  const auto of_items = unsafe_item_values(step);
  const model::Resolve others = model::trial_values(flow);
  bool all_safe = true;
  const auto worst_values = [&](const model::Reference& reference) {
    const bool is_unsafe_item = reference.kind == Kind::ItemValue && of_items.contains(reference.name);
    std::optional<std::string_view> value = is_unsafe_item ? of_items.at(reference.name) : others(reference);
    if (reference.kind == Kind::Results) value = "[]";
    all_safe = all_safe && values::is_safe_in_script(reference, *value);
    return value;
  };
  values::Filler filler(values::with_unsafe_values_marked(worst_values), model::Escape::EveryDollar);
  const values::FilledStep marked = values::fill_step(flow, step, filler);
  if (all_safe) return;

  ScriptSearch search(marked, flow.errors);
  search.check_container(marked.container, path + ".container");
  search.check_containers_in(marked.job, path + ".job");
  search.check_containers_in(marked.patch, path + ".patch.jobSpec");
  search.check_containers_in(marked.own.pod, path + ".pod");
  search.check_containers_in(marked.of_flow.pod, "spec.pod");
} catch (const values::InvalidField&) {
  // The search for references has reported this value.
  return;
}

}  // namespace

void check_scripts(model::Flow& flow) {
  if (!flow.spec.short_form->references_in_jobs) return;
  for (std::size_t index = 0; index < flow.spec.steps.size(); ++index) {
    if (!flow.spec.steps[index].is_sub_flow())
      check_step(flow, flow.spec.steps[index], fmt::format("spec.flows[{}]", index));
  }
}

}  // namespace jobflow::validate
