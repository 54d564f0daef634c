#include "cli/input/text_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/pipeline/decimal.hpp"

namespace jobflow::cli {
namespace {

using json::at;

// In a comparison of numbers, 0.90 may well become 0.9.
enum class Use : bool { Text, Number };

void add_readings(const Manifest& manifest, const std::string& field, Use use, Problems& problems) {
  const std::string path = manifest.path.empty() ? field : manifest.path + "." + field;
  for (const auto& [line, written, read] : manifest.document->readings_in(path)) {
    const auto number = model::Decimal::parse(written);
    if (use == Use::Number && number && number == model::Decimal::parse(read)) continue;
    problems.push_back(
        manifest.problem(field, fmt::format(R"(YAML reads {0} as {1}; write "{0}" to keep the text)", written, read)));
    problems.back().line = line;
  }
}

void add_readings_of_step(const Manifest& manifest, const json::Value& step, const std::string& path,
                          Problems& problems) {
  for (const std::string_view field : {"env", "outputs"}) {
    if (!at(step, field).IsNull()) add_readings(manifest, fmt::format("{}.{}", path, field), Use::Text, problems);
  }
  for (const std::string_view list : {"items", "matrix"}) {
    if (!at(step, "forEach", list).IsNull())
      add_readings(manifest, fmt::format("{}.forEach.{}", path, list), Use::Text, problems);
  }
  std::size_t index = 0;
  for (const json::Value& entry : json::items(at(step, "if"))) {
    const Use use = json::text(at(entry, "operator")).ends_with("In") ? Use::Text : Use::Number;
    add_readings(manifest, fmt::format("{}.if[{}]", path, index++), use, problems);
  }
}

Problems yaml_readings(const Manifest& manifest) {
  const bool is_schedule = manifest.kind == ManifestKind::CronJobFlow;
  const std::string path = is_schedule ? "spec.flowTemplate.spec" : "spec";
  const json::Value& spec =
      is_schedule ? at(*manifest.object, "spec", "flowTemplate", "spec") : at(*manifest.object, "spec");
  Problems problems;
  for (const std::string_view field : {".params", ".env"})
    add_readings(manifest, path + std::string(field), Use::Text, problems);
  std::size_t index = 0;
  for (const json::Value& step : json::items(at(spec, "flows")))
    add_readings_of_step(manifest, step, fmt::format("{}.flows[{}]", path, index++), problems);
  return problems;
}

}  // namespace

Problems text_warnings(const Manifest& manifest, const validate::FindTemplate& find_template) {
  Problems problems = yaml_readings(manifest);
  for (const model::FieldError& warning : validate::text_warnings(*manifest.object, find_template))
    problems.push_back(manifest.problem(warning.path, warning.detail));
  std::ranges::stable_sort(problems, {}, &Problem::line);
  return problems;
}

}  // namespace jobflow::cli
