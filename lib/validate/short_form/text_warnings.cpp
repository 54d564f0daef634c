#include "validate/short_form/text_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "model/pipeline/reference.hpp"
#include "validate/inline_jobs/inline_job.hpp"
#include "validate/short_form/near_miss.hpp"
#include "validate/short_form/read_short_form.hpp"
#include "validate/syntax.hpp"

namespace jobflow::validate {
namespace {

using json::at;

constexpr std::size_t most_warnings = 100;

bool uses_outputs_file(const json::Value& value) {
  // A script that writes ${JOBFLOW_OUTPUTS:-/dev/null} can do without the variable.
  const std::string_view text = json::text(value);
  return (text.find("JOBFLOW_OUTPUTS") != std::string_view::npos &&
          text.find("{JOBFLOW_OUTPUTS:") == std::string_view::npos) ||
         std::ranges::any_of(json::items(value), uses_outputs_file) ||
         std::ranges::any_of(json::members(value), uses_outputs_file, &json::Value::Member::value);
}

class TextSearch {
 public:
  explicit TextSearch(const FindTemplate& find_template) : find_template_(find_template) {}

  model::Errors take() { return std::move(warnings_); }

  // `why_unsearched` is empty for a field in which references work.
  void visit(const json::Value& value, std::string_view why_unsearched, std::string& path) {
    const std::size_t length = path.size();
    for (const auto& member : json::members(value)) {
      visit(member.value, why_unsearched, path.append(".").append(shorten(json::text(member.name), max_label_length)));
      path.resize(length);
    }
    for (std::size_t index = 0; index < json::items(value).size(); ++index) {
      visit(json::items(value)[index], why_unsearched, path.append(fmt::format("[{}]", index)));
      path.resize(length);
    }
    const auto reference = why_unsearched.empty() ? std::nullopt : model::find_reference(json::text(value));
    if (reference) {
      warn(path, fmt::format("{} stays as text: {}", shorten(reference->text, max_label_length), why_unsearched));
    } else if (const auto miss = find_near_miss(json::text(value))) {
      warn(path, fmt::format("{} is no reference, and stays as text; did you mean {}?", miss->written, miss->meant));
    }
  }

  void visit_flow(const json::Value& spec, const std::string& path, bool references_in_jobs) {
    visit_fields(spec, path, {"env", "pod"}, "");
    visit_fields(spec, path, {"params"}, "a value is never searched for references");
    visit_fields(spec, path, {"annotations"}, not_here);
    visit_fields(at(spec, "workspace"), path + ".workspace", {"mountPath", "claim"}, not_here);
    std::size_t index = 0;
    for (const json::Value& step : json::items(at(spec, "flows"))) {
      const std::string step_path = fmt::format("{}.flows[{}]", path, index++);
      visit_fields(step, step_path, {"env", "pod", "container", "if", "forEach"}, "");
      visit_fields(step, step_path, {"job", "patch"},
                   references_in_jobs ? "" : "references work here only in a flow that has params, outputs or forEach");
      visit_fields(step, step_path, {"annotations"}, not_here);
      if (json::items(at(step, "outputs")).empty() && (uses_outputs_file(step) || template_uses_outputs_file(step)))
        warn(step_path, "uses $JOBFLOW_OUTPUTS, which is set only for a step that lists its outputs");
    }
  }

 private:
  static constexpr std::string_view not_here = "references do not work in this field";

  void visit_fields(const json::Value& holder, const std::string& path, std::initializer_list<std::string_view> fields,
                    std::string_view why_unsearched) {
    for (const std::string_view field : fields) {
      if (at(holder, field).IsNull()) continue;
      std::string inner = fmt::format("{}.{}", path, field);
      visit(at(holder, field), why_unsearched, inner);
    }
  }

  bool template_uses_outputs_file(const json::Value& step) {
    if (!find_template_ || is_lone_container(step) || !at(step, "job").IsNull()) return false;
    const std::string_view name = json::text(at(step, at(step, "template").IsNull() ? "name" : "template"));
    const auto [known, is_new] = templates_using_outputs_.emplace(name, false);
    const json::Value* spec = is_new ? find_template_(name) : nullptr;
    if (spec != nullptr) known->second = !json::too_deep(*spec) && uses_outputs_file(*spec);
    return known->second;
  }

  void warn(const std::string& path, std::string detail) {
    if (warnings_.size() < most_warnings) warnings_.push_back({model::ErrorType::Invalid, path, "", std::move(detail)});
  }

  const FindTemplate& find_template_;
  std::map<std::string_view, bool> templates_using_outputs_;
  model::Errors warnings_;
};

}  // namespace

model::Errors text_warnings(const json::Value& object, const FindTemplate& find_template) {
  const json::Value& spec = at(object, "spec");
  if (json::too_deep(spec)) return {};
  const std::string_view kind = json::text(at(object, "kind"));
  TextSearch search(find_template);
  if (kind == "JobTemplate") {
    std::string path = "spec";
    search.visit(spec, "a template gets values only through its step's env or container", path);
  } else if (kind == "CronJobFlow") {
    // A schedule gives each of its flows two parameters.
    search.visit_flow(at(spec, "flowTemplate", "spec"), "spec.flowTemplate.spec", true);
  } else {
    search.visit_flow(spec, "spec", read_flow_short_form(spec).references_in_jobs);
  }
  return search.take();
}

}  // namespace jobflow::validate
