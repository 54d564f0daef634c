#include "validate/spec/check_sub_flow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "json/hash.hpp"
#include "model/names.hpp"
#include "validate/short_form/check_short_form.hpp"

namespace jobflow::validate {
namespace {

using json::at;
using model::ErrorType;

// The steps inside have these, and the child's outputs and artifacts are the step's.
constexpr auto fields_of_other_steps = std::to_array<std::string_view>(
    {"template", "job", "patch", "container", "script", "env", "pod", "outputs", "outputFiles", "artifacts", "inputs",
     "cache", "retryPolicy", "runAs", "topologyConstraint"});

// The parameters whose values are known only at the start, which a forEach may want as a list or as a count.
void give_stand_in(json::Editor spec, std::string_view name) {
  const std::string reference = fmt::format("$(params.{})", name);
  bool is_list = false;
  for (const json::Value& step : json::items(at(spec.value(), "flows"))) {
    is_list = is_list || json::text(at(step, "forEach", "items")) == reference ||
              std::ranges::any_of(json::members(at(step, "forEach", "matrix")),
                                  [&](const auto& axis) { return json::text(axis.value) == reference; });
  }
  json::Editor params = spec.object("params");
  if (is_list) {
    params.erase(name).list(name);
  } else {
    params.set(name, "1");
  }
}

void add_params(json::Editor spec, const Field& written, const json::Value& given) {
  for (const Field& required : written["requiredParams"].items()) {
    const std::string_view name = required.text().value_or("");
    check_value_name(required, name);
    if (written["params"][name].present()) required.report(ErrorType::Invalid, "has a default in params");
    give_stand_in(spec, name);
  }
  for (const auto& [name, value] : json::members(given)) {
    if (model::find_reference(json::dump(value))) {
      give_stand_in(spec, json::text(name));
    } else {
      spec.object("params").copy(json::text(name), value);
    }
  }
  spec.erase("requiredParams");
}

void check_given_params(const Field& given, const json::Value& spec) {
  const auto required = json::items(at(spec, "requiredParams"));
  for (const auto& [name, param] : given.entries()) {
    if (at(spec, "params", name).IsNull() && std::ranges::count(required, name, json::text) == 0)
      param.report_text(ErrorType::NotFound, name, "the sub-flow has no such parameter");
  }
  for (const json::Value& name : required) given.entry(json::text(name)).required();
}

// The admission policy cannot look this deep for kinds that the author may not create.
void check_built_in_kinds(const Field& spec, const model::Flow& flow) {
  for (std::size_t index = 0; index < flow.spec.steps.size(); ++index) {
    if (flow.spec.steps[index].job_kind->is_built_in) continue;
    spec[fmt::format("flows[{}].job", index)].report(
        ErrorType::Forbidden, "an inline sub-flow may hold only the built-in kinds; move it to a JobFlowTemplate");
  }
}

// How many inline specs lie around the one that is being read. Reading one calls the whole validator again.
thread_local std::size_t inline_depth = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

void check_called_spec(const Field& spec, const json::Value& given, const ValidationOptions& options,
                       std::size_t depth) {
  if (!spec.required().object().value().IsObject() || !spec.shallow()) return;
  if (depth > model::max_flow_depth)
    return spec.report(ErrorType::Forbidden, fmt::format("flows nest at most {} deep", model::max_flow_depth));
  json::Document object;
  json::Editor root(object);
  root.set("kind", "JobFlow").object("metadata").set("name", "flow").set("namespace", "default");
  add_params(root.copy("spec", spec.value()).object("spec"), spec, given);

  const std::size_t outer = std::exchange(inline_depth, depth);
  const model::Flow flow = read_flow(object, options);
  inline_depth = outer;
  for (model::FieldError error : flow.errors) {
    error.path = spec.path() + error.path.substr(std::min(error.path.size(), std::string_view("spec").size()));
    spec.report(std::move(error));
  }
  if (depth > 0) check_built_in_kinds(spec, flow);
}

void read_sub_flow(const Field& step_field, bool strict, model::Step& step) {
  step.job_kind = model::JobKind::Flow;
  for (const std::string_view name : fields_of_other_steps) {
    if (step_field[name].present())
      step_field[name].report(ErrorType::Forbidden, "may not be set together with flow; set it on the steps inside");
  }
  const Field flow = step_field["flow"].object();
  if (!flow.shallow()) return;
  check_params(flow["params"]);
  check_count(flow["inputs"], json::members(flow["inputs"].value()).size(), model::max_outputs);
  for (const auto& [name, input] : flow["inputs"].entries()) check_value_name(input, name);
  if (flow["template"].present() == flow["spec"].present())
    return flow.report(ErrorType::Required, "exactly one of template and spec must be set");

  if (const auto name = flow["template"].text(syntax::subdomain)) step.template_name = model::flow_template_key(*name);
  if (!flow["spec"].present()) return;
  step.job = json::dump(flow["spec"].value());
  check_given_params(flow["params"], flow["spec"].value());
  check_called_spec(flow["spec"], flow["params"].value(), {.strict = strict}, inline_depth + 1);
}

}  // namespace jobflow::validate
