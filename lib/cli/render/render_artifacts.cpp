#include <fmt/core.h>

#include "cli/render/render_flow.hpp"
#include "cli/render/terminal/table.hpp"
#include "model/pipeline/artifacts.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t usual_most_rows = 10;

void add_rows(const StepView& work, std::vector<Row>& rows) {
  const model::Products products(*work.outputs);
  for (const auto& [name, place] : products.artifacts)
    rows.push_back({cell(fmt::format("{}:{}", work.name, name)), cell(place)});
}

}  // namespace

std::string render_artifacts(const std::vector<StepView>& steps, const FlowLayout& layout) {
  std::vector<Row> rows;
  for (const StepView& step : steps) {
    add_rows(step, rows);
    if (step.counts.succeeded == 0) continue;
    for (const auto& [name, path] : step.short_form->artifacts) {
      rows.push_back({cell(fmt::format("{}:{}", step.name, name)),
                      cell("one for each item; name the step to list them", Colour::Dim)});
    }
  }
  if (rows.empty()) return {};
  const std::size_t hidden = layout.most_lines ? rows.size() - std::min(rows.size(), usual_most_rows) : 0;
  rows.resize(rows.size() - hidden);
  rows.insert(rows.begin(), {cell("ARTIFACT", Colour::Bold), cell("PLACE", Colour::Bold)});
  return '\n' + render_table(rows, layout.style) +
         (hidden == 0 ? ""
                      : layout.style.paint(Colour::Dim, fmt::format("… and {} more; --all lists them", hidden)) + '\n');
}

}  // namespace jobflow::cli
