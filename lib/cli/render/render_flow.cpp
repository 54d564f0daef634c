#include "cli/render/render_flow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/text.hpp"
#include "cli/render/lanes.hpp"
#include "cli/render/overview.hpp"
#include "cli/render/terminal/table.hpp"
#include "cli/render/terminal/words.hpp"
#include "cli/view/advice.hpp"
#include "model/pipeline/artifacts.hpp"

namespace jobflow::cli {
namespace {

// GCC 12 wrongly warns of an overflow when a long literal is moved into the cell.
void add_remark(Cell& cell, std::string_view text, Colour colour) {
  Span& remark = cell.emplace_back();
  remark.text = text;
  remark.colour = colour;
}

using model::StepState;

constexpr std::size_t most_lanes = 8;
constexpr std::size_t fewest_rows = 5;
constexpr std::size_t most_problems = 5;
constexpr std::size_t most_targets_named = 2;
constexpr std::size_t longest_message = 200;
constexpr std::size_t longest_output = 100;
constexpr std::size_t most_failed_items = 5;
constexpr std::size_t longest_item_name = 60;
constexpr std::size_t most_inner_rows = 20;

std::string duration_of(const StepView& step, model::Time now) {
  if (!step.start_time || !(step.live() || step.completion_time)) return "";
  return elapsed(*step.start_time, step.completion_time.value_or(now));
}

Cell phase_of(const FlowView& flow) {
  constexpr std::array colours = {Colour::Yellow, Colour::Cyan, Colour::Green, Colour::Red};  // by Phase
  Cell phase = cell(std::string(model::to_string(flow.phase)), colours.at(static_cast<std::size_t>(flow.phase)));
  if (flow.interruption)
    add_remark(phase, flow.interruption == model::Outcome::Stopped ? " (stopped)" : " (timed out)", Colour::Yellow);
  if (flow.suspended) add_remark(phase, " (suspended)", Colour::Yellow);
  if (!flow.observed && flow.managed_by.empty() && flow.problems.empty()) {
    add_remark(phase, " (the operator has not yet seen this spec)", Colour::Dim);
  }
  return phase;
}

// name=value, with quotes around a value that would not read as one word.
std::string assignments(const model::TextMap& values) {
  std::string text;
  for (const auto& [name, value] : values) {
    const bool plain = !value.empty() && value.find(' ') == std::string::npos;
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, plain ? value : quote(value));
  }
  return text;
}

// An output may be a whole file.
model::TextMap brief_outputs(const model::TextMap& outputs) {
  model::TextMap values = model::Products(outputs).values;
  for (auto& [name, value] : values) {
    const auto line_ends = std::ranges::count(value, '\n');
    value = shorten(std::string_view(value).substr(0, value.find('\n')), longest_output);
    if (line_ends > 0) value += fmt::format(" (and {})", count_of(line_ends, "more line"));
  }
  return values;
}

std::vector<Row> summary_of(const FlowView& flow, model::Time now) {
  std::vector<Row> rows;
  const auto add = [&](std::string label, Cell value) { rows.push_back({cell(std::move(label)), std::move(value)}); };
  add("Name:", cell(flow.name, Colour::Bold));
  add("Namespace:", cell(flow.ns));
  if (!flow.root.empty())
    add("Part of:",
        cell(flow.path.empty() ? flow.root : flow.root + ", as " + flow.path.substr(0, flow.path.size() - 1)));
  if (flow.deleted) add("Deleted:", cell(timestamp(*flow.deleted) + "; this is from its history", Colour::Yellow));
  if (!flow.managed_by.empty()) add("Managed by:", cell(flow.managed_by));
  add("Phase:", phase_of(flow));
  if (flow.start_time) {
    add("Started:", cell(timestamp(*flow.start_time)));
    add("Duration:", cell(elapsed(*flow.start_time, flow.completion_time.value_or(now))));
  }
  add("Progress:", progress_bar(flow));
  if (!flow.params.empty()) add("Parameters:", cell(shorten(assignments(flow.params), longest_message)));
  if (const model::TextMap outputs = brief_outputs(flow.outputs); !outputs.empty())
    add("Outputs:", cell(assignments(outputs)));
  if (const model::Products made(flow.outputs); !made.artifacts.empty())
    add("Artifacts:", cell(shorten(assignments(made.artifacts), longest_message)));
  if (!flow.last_edit.empty()) add("Last edit:", cell(flow.last_edit));
  for (std::size_t index = 0; index < std::min(flow.problems.size(), most_problems); ++index) {
    add(index == 0 ? "Invalid:" : "", cell(flow.problems[index], Colour::Red));
  }
  if (flow.problems.size() > most_problems) {
    add("", cell(fmt::format("and {} more", flow.problems.size() - most_problems), Colour::Red));
  }
  return rows;
}

std::string message_of(const StepView& step, bool whole) {
  const model::Note& note = step.note;
  std::string message = note.message.empty() ? note.reason : note.message;
  // These reasons are what a rule of the failure policy would name.
  if ((step.state == StepState::Failed || step.stuck) && message.find(note.reason) == std::string::npos) {
    message = fmt::format("{}: {}", note.reason, message);
  }
  if (const model::TextMap outputs = brief_outputs(*step.outputs); !outputs.empty())
    message += (message.empty() ? "" : "; ") + assignments(outputs);
  return whole ? message : shorten(message, longest_message);
}

Cell state_of(const StepView& step) {
  Cell state = cell(std::string(model::to_string(step.state)), colour_of(step.state));
  if (step.outdated) add_remark(state, " (outdated)", Colour::Yellow);
  if (step.counts.templates_differ) {
    add_remark(state, " (mixed templates)", Colour::Yellow);
  } else if (step.template_changed && !step.outdated) {
    add_remark(state, " (template or ConfigMap changed)", Colour::Yellow);
  }
  return state;
}

Cell symbol_cell(const StepView& step) {
  return cell(std::string(symbol_of(step.state)), colour_of(step.state));
}

// A failure is explained by the items beneath.
Cell remark_on(const StepView& step, bool whole) {
  if (step.counts.total == 0) return cell(message_of(step, whole));
  Cell remark = items_bar(step.counts);
  const std::string message = step.note.reason == model::failure::items_failed ? "" : message_of(step, whole);
  if (!message.empty()) remark.push_back({"; " + message});
  return remark;
}

// Under their step's row, and as wide as that.
void add_failed_items(const StepView& step, const FlowLayout& layout, std::vector<Row>& rows) {
  const std::size_t columns = rows.back().size();
  std::size_t shown = 0;
  for (const StepView& item : step.items) {
    if (item.state != StepState::Failed || shown == most_failed_items) continue;
    ++shown;
    Row& row = rows.emplace_back(
        Row{cell("    " + shorten(item.name, longest_item_name)), state_of(item), cell(std::to_string(item.attempt))});
    row.resize(columns);
    if (layout.wide) row[columns - 2] = cell(item.job);
    row.back() = cell(message_of(item, layout.wide));
  }
  if (step.counts.failed > shown)
    rows.push_back({cell(fmt::format("    … and {} more that failed", step.counts.failed - shown), Colour::Dim)});
}

struct InnerRow {
  const StepView* work;
  std::size_t depth;
};

void list_inner(const StepView& step, std::size_t depth, std::vector<InnerRow>& rows) {
  for (const StepView& item : step.items) {
    if (!item.is_sub_flow() && item.state != StepState::Failed) continue;
    rows.push_back({&item, depth});
    list_inner(item, depth + 1, rows);
  }
  for (const StepView& inner : step.inner) {
    rows.push_back({&inner, depth});
    list_inner(inner, depth + 1, rows);
  }
}

// Under the row of a sub-flow. Of many, only those that have begun and have not succeeded.
void add_inner_steps(const StepView& step, const FlowLayout& layout, std::vector<Row>& rows) {
  const std::size_t columns = rows.back().size();
  std::vector<InnerRow> inner;
  list_inner(step, 1, inner);
  const std::size_t total = inner.size();
  if (layout.most_lines && total > most_inner_rows) {
    std::erase_if(inner, [](const InnerRow& row) {
      const bool is_idle = row.work->state == StepState::Waiting && row.work->approval.empty();
      return is_idle || row.work->state == StepState::Succeeded || row.work->state == StepState::Skipped;
    });
    inner.resize(std::min(inner.size(), most_inner_rows));
  }
  for (const auto& [work, depth] : inner) {
    Cell title = symbol_cell(*work);
    title.insert(title.begin(), {std::string(2 * depth + 2, ' ')});
    title.push_back({" " + work->name});
    Row& row =
        rows.emplace_back(Row{title, state_of(*work), cell(work->attempt > 0 ? std::to_string(work->attempt) : ""),
                              cell(duration_of(*work, layout.now))});
    row.resize(columns);
    if (layout.wide) row[columns - 2] = cell(work->job);
    row.back() = remark_on(*work, layout.wide);
  }
  if (total > inner.size())
    rows.push_back({cell(fmt::format("    … and {} more inside", total - inner.size()), Colour::Dim)});
}

std::string render_steps(const FlowView& flow, const std::vector<std::size_t>& chosen, const FlowLayout& layout) {
  const auto lanes = chosen.size() == flow.steps.size() ? draw_lanes(flow, most_lanes) : std::nullopt;
  const auto has_targets = [](const StepView& step) { return !step.depends_on.targets.empty(); };
  const bool names_targets = layout.wide || (!lanes && std::ranges::any_of(flow.steps, has_targets));

  Row heading;
  for (const char* title : {"STEP", "STATE", "ATTEMPT", "DURATION"}) heading.push_back(cell(title, Colour::Bold));
  if (names_targets) heading.push_back(cell("AFTER", Colour::Bold));
  if (layout.wide) heading.push_back(cell("JOB", Colour::Bold));
  heading.push_back(cell("MESSAGE", Colour::Bold));

  std::vector<Row> rows{heading};
  for (const std::size_t index : chosen) {
    const StepView& step = flow.steps[index];
    Cell title = lanes ? (*lanes)[index] : symbol_cell(step);
    title.push_back({" " + step.name});
    if (step.finally) title.push_back({" (finally)", Colour::Dim});
    Row row{title, state_of(step), cell(step.attempt > 0 ? std::to_string(step.attempt) : ""),
            cell(duration_of(step, layout.now))};
    if (names_targets) row.push_back(cell(name_list(step.depends_on.targets, most_targets_named)));
    if (layout.wide) row.push_back(cell(step.job));
    row.push_back(remark_on(step, layout.wide));
    rows.push_back(std::move(row));
    (step.is_sub_flow() ? add_inner_steps : add_failed_items)(step, layout, rows);
  }
  return render_table(rows, layout.style);
}

bool has_new_cause(const StepView& before, const StepView& after) {
  return (after.stuck || !after.approval.empty()) && after.note.reason != before.note.reason;
}

}  // namespace

std::string render_flow(const FlowView& flow, const FlowLayout& layout) {
  const std::vector<Row> summary = summary_of(flow, layout.now);
  std::string text = render_table(summary, layout.style);
  if (flow.steps.empty()) return text;

  std::size_t other_lines = summary.size() + 3;  // a blank one, the heading and the count of the rest
  for (const StepView& step : flow.steps)
    other_lines += step.is_sub_flow() ? std::min(step.items.size(), most_inner_rows + 1)
                                      : std::min(step.counts.failed, most_failed_items + 1);
  std::size_t rows = flow.steps.size();
  if (layout.most_lines) rows = std::max(*layout.most_lines, other_lines + fewest_rows) - other_lines;
  const Excerpt excerpt = choose_steps(flow, rows);
  text += '\n' + render_steps(flow, excerpt.shown, layout);
  if (const std::size_t hidden = flow.steps.size() - excerpt.shown.size(); hidden > 0) {
    const auto line = fmt::format("… and {} ({}); --all lists them", count_of(hidden, "more step"), excerpt.rest);
    text += layout.style.paint(Colour::Dim, line) + '\n';
  }
  return text;
}

std::string render_items(const std::vector<StepView>& items, const FlowLayout& layout) {
  std::vector<Row> rows(1);
  for (const char* title :
       {items.size() == 1 && items.front().label.empty() ? "STEP" : "ITEM", "STATE", "ATTEMPT", "JOB", "MESSAGE"})
    rows.front().push_back(cell(title, Colour::Bold));
  for (const StepView& item : items) {
    Cell title = symbol_cell(item);
    title.push_back({" " + item.name});
    rows.push_back({title, state_of(item), cell(item.job.empty() ? "" : std::to_string(item.attempt)), cell(item.job),
                    cell(message_of(item, layout.wide))});
  }
  return render_table(rows, layout.style);
}

std::string render_advice(const FlowView& flow, const Style& style) {
  std::string text;
  for (const auto& [subject, action] : advise(flow)) {
    text +=
        fmt::format("  {}{}\n", subject.empty() ? "" : style.paint(Colour::Bold, subject) + ": ", printable(action));
  }
  return text.empty() ? "" : fmt::format("\n{}\n{}", style.paint(Colour::Bold, "What to do:"), text);
}

std::string render_transitions(const FlowView& before, const FlowView& after, const FlowLayout& layout) {
  std::unordered_map<std::string_view, const StepView*> earlier;
  for (const StepView& step : before.steps) earlier.emplace(step.name, &step);

  const std::string time = layout.style.paint(Colour::Dim, timestamp(layout.now));
  std::string text;
  if (after.problems != before.problems && !after.problems.empty()) {
    text += fmt::format("{} invalid: {}\n", time, printable(name_list(after.problems, most_problems)));
  }
  if (after.last_edit != before.last_edit && !after.last_edit.empty()) {
    text += fmt::format("{} edit: {}\n", time, printable(after.last_edit));
  }
  if (after.suspended != before.suspended)
    text += fmt::format("{} {}\n", time, after.suspended ? "suspended" : "resumed");
  for (const StepView& step : after.steps) {
    const StepView* was = earlier[step.name];
    if (was != nullptr && was->state == step.state && was->attempt == step.attempt &&
        was->counts.done == step.counts.done && was->counts.failed == step.counts.failed && !has_new_cause(*was, step))
      continue;
    std::string line = fmt::format("{} {} {}", symbol_of(step.state), step.name, model::to_string(step.state));
    if (step.counts.total > 0) line += fmt::format(" {}/{}", step.counts.done, step.counts.total);
    if (step.counts.failed > 0 && !step.ended()) line += fmt::format(", {} failed", step.counts.failed);
    if (step.attempt > 1 && step.live()) line += fmt::format(" (attempt {})", step.attempt);
    if (step.start_time && step.completion_time) line += " after " + duration_of(step, layout.now);
    if (const std::string message = message_of(step, layout.wide); !message.empty()) line += ": " + message;
    text += fmt::format("{} {}\n", time, layout.style.paint(colour_of(step.state), line));
  }
  return text;
}

}  // namespace jobflow::cli
