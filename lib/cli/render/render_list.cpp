#include "cli/render/render_list.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "base/text.hpp"
#include "cli/render/terminal/table.hpp"
#include "cli/render/terminal/words.hpp"
#include "cli/view/advice.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t longest_headline = 80;

Colour colour_of_summary(std::string_view summary) {
  if (summary == "Succeed") return Colour::Green;
  if (summary == "Running") return Colour::Cyan;
  if (summary == "Blocked") return Colour::Magenta;
  return summary == "Failed" || summary == "Invalid" || summary == "TimedOut" ? Colour::Red : Colour::Yellow;
}

std::string scheduled_time(const FlowView& flow) {
  const auto time = flow.params.find("scheduledTime");
  return time == flow.params.end() ? "" : time->second;
}

}  // namespace

std::string render_list(const std::vector<FlowView>& flows, const FlowLayout& layout, bool with_namespaces) {
  std::vector<Row> rows(1);
  for (const char* title : {"NAMESPACE", "NAME", "SCHEDULED", "STATUS", "PROGRESS", "STARTED", "DURATION", "STEPS"})
    rows.front().push_back(cell(title, Colour::Bold));
  for (const FlowView& flow : flows) {
    const auto start = flow.start_time;
    rows.push_back(
        {cell(flow.ns), cell(flow.name), cell(scheduled_time(flow)),
         cell(fmt::format("{}{}", flow.summary(), flow.deleted ? " (deleted)" : ""), colour_of_summary(flow.summary())),
         cell(flow.progress()), cell(start ? timestamp(*start) : ""),
         cell(start ? elapsed(*start, flow.completion_time.value_or(layout.now)) : ""),
         cell(layout.wide ? headline(flow) : shorten(headline(flow), longest_headline))});
  }
  const bool has_times = std::ranges::any_of(flows, [](const FlowView& flow) { return !scheduled_time(flow).empty(); });
  for (Row& row : rows) {
    if (!has_times) row.erase(row.begin() + 2);
    if (!layout.wide) row.erase(row.end() - 3);
    if (!with_namespaces) row.erase(row.begin());
  }
  return render_table(rows, layout.style);
}

}  // namespace jobflow::cli
