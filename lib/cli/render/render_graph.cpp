#include "cli/render/render_graph.hpp"

#include <fmt/format.h>

#include <cctype>
#include <set>
#include <unordered_map>

#include "base/text.hpp"
#include "cli/render/terminal/words.hpp"

namespace jobflow::cli {
namespace {

using model::StepState;

struct Paint {
  std::string_view fill;
  std::string_view border;
};

// Light fills under dark text read well on a light page and on a dark one.
constexpr std::string_view text_colour = "#1f2328";

Paint paint_of(StepState state) {
  switch (state) {
    case StepState::Blocked:
      return {"#fbefff", "#8250df"};
    case StepState::Pending:
      return {"#fff8c5", "#9a6700"};
    case StepState::Running:
      return {"#ddf4ff", "#0969da"};
    case StepState::Succeeded:
      return {"#dafbe1", "#1a7f37"};
    case StepState::Failed:
      return {"#ffebe9", "#cf222e"};
    case StepState::Skipped:
      return {"#eaeef2", "#8c959f"};
    case StepState::Cancelled:
      return {"#fff1e5", "#bc4c00"};
    case StepState::Waiting:
      break;
  }
  return {"#ffffff", "#6e7781"};
}

struct Edge {
  std::size_t from = 0;
  std::size_t to = 0;
  std::string condition;  // empty for the usual one
};

std::string condition_of(const model::DependsOn& depends_on) {
  std::vector<std::string_view> words;
  if (depends_on.strategy == model::Quantifier::Any) words.emplace_back("any");
  if (depends_on.when == model::When::Failed) words.emplace_back("failed");
  if (depends_on.when == model::When::Finished) words.emplace_back("finished");
  if (depends_on.when == model::When::Running) words.emplace_back("running");
  if (depends_on.probe) words.emplace_back("probe");
  return fmt::format("{}", fmt::join(words, " "));
}

// An invalid flow is drawn too, since a picture helps to find a cycle. Unknown targets are left out.
std::vector<Edge> edges_of(const FlowView& flow) {
  std::unordered_map<std::string_view, std::size_t> positions;
  for (std::size_t step = 0; step < flow.steps.size(); ++step) positions.emplace(flow.steps[step].name, step);
  std::vector<Edge> edges;
  for (std::size_t step = 0; step < flow.steps.size(); ++step) {
    std::set<std::size_t> targets;
    for (const std::string& target : flow.steps[step].depends_on.targets) {
      if (const auto found = positions.find(target); found != positions.end()) targets.insert(found->second);
    }
    for (const std::size_t target : targets) edges.push_back({target, step, condition_of(flow.steps[step].depends_on)});
  }
  return edges;
}

// Edges from every other step would hide the graph.
std::string label_of(const StepView& step) {
  const std::string items = step.counts.total > 0 ? fmt::format(" ({} items)", step.counts.total) : " (forEach)";
  const std::string called = step.flow_template.empty() ? "" : ": " + step.flow_template;
  return step.name + called + (step.fans_out ? items : "") + (step.finally ? " (finally)" : "");
}

// Mermaid reads HTML, Markdown and its own directives inside a label, so all other punctuation becomes an entity.
std::string mermaid_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= 0x80 || std::isalnum(byte) != 0 || letter == '-' || letter == '.') {
      escaped += letter;
    } else {
      escaped += fmt::format("#{};", byte);
    }
  }
  return escaped.empty() ? " " : escaped;
}

// A sub-flow is a box with double sides.
std::string mermaid_shape(const StepView& step, const std::string& label) {
  return step.is_sub_flow() ? fmt::format(R"([["{}"]])", label) : fmt::format(R"x(("{}"))x", label);
}

std::string dot_text(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
    if (letter == '&') escaped += "amp;";
  }
  return escaped;
}

}  // namespace

std::string render_mermaid(const FlowView& flow, States states) {
  std::string text = "flowchart LR\n";
  std::set<StepState> used;
  for (std::size_t index = 0; index < flow.steps.size(); ++index) {
    const StepView& step = flow.steps[index];
    if (states == States::Shown) {
      const std::string_view state = model::to_string(step.state);
      text += fmt::format("  s{}{}:::{}\n", index,
                          mermaid_shape(step, fmt::format("{}<br>{}", mermaid_text(label_of(step)), state)),
                          lower_case(state));
      used.insert(step.state);
    } else {
      text += fmt::format("  s{}{}\n", index, mermaid_shape(step, mermaid_text(label_of(step))));
    }
  }
  for (const Edge& edge : edges_of(flow)) {
    const std::string arrow = edge.condition.empty() ? "-->" : fmt::format("-.->|{}|", edge.condition);
    text += fmt::format("  s{} {} s{}\n", edge.from, arrow, edge.to);
  }
  for (const StepState state : used) {
    const Paint paint = paint_of(state);
    text += fmt::format("  classDef {} fill:{},stroke:{},color:{}\n", lower_case(model::to_string(state)), paint.fill,
                        paint.border, text_colour);
  }
  return text;
}

std::string render_dot(const FlowView& flow, States states) {
  std::string text = fmt::format("digraph \"{}\" {{\n  rankdir=LR;\n", dot_text(flow.name));
  text += "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica];\n";
  text += "  edge [fontname=Helvetica, fontsize=10];\n";
  for (std::size_t index = 0; index < flow.steps.size(); ++index) {
    const StepView& step = flow.steps[index];
    const char* shape = step.is_sub_flow() ? ", shape=box3d, style=filled" : "";
    if (states == States::Shown) {
      const Paint paint = paint_of(step.state);
      text += fmt::format("  s{} [label=\"{}\\n{}\", fillcolor=\"{}\", color=\"{}\"{}];\n", index,
                          dot_text(label_of(step)), model::to_string(step.state), paint.fill, paint.border, shape);
    } else {
      text += fmt::format("  s{} [label=\"{}\"{}];\n", index, dot_text(label_of(step)), shape);
    }
  }
  for (const Edge& edge : edges_of(flow)) {
    const std::string look = edge.condition.empty() ? "" : fmt::format(" [label=\"{}\", style=dashed]", edge.condition);
    text += fmt::format("  s{} -> s{}{};\n", edge.from, edge.to, look);
  }
  return text + "}\n";
}

}  // namespace jobflow::cli
