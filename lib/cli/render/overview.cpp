#include "cli/render/overview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "cli/render/terminal/words.hpp"

namespace jobflow::cli {
namespace {

using model::StepState;
using Counts = std::map<StepState, std::size_t>;

constexpr std::size_t bar_width = 30;
constexpr std::size_t items_bar_width = 20;

// As they fill the progress bar.
constexpr std::array states_by_progress = {StepState::Succeeded, StepState::Skipped, StepState::Cancelled,
                                           StepState::Failed,    StepState::Running, StepState::Pending,
                                           StepState::Blocked,   StepState::Waiting};
constexpr std::array states_by_urgency = {StepState::Failed,    StepState::Blocked,   StepState::Running,
                                          StepState::Pending,   StepState::Cancelled, StepState::Waiting,
                                          StepState::Succeeded, StepState::Skipped};

Counts count_states(const FlowView& flow) {
  Counts counts;
  for (const StepState state : states_by_progress) counts[state] = flow.count(state);
  return counts;
}

std::string in_words(const Counts& counts) {
  std::vector<std::string> parts;
  for (const StepState state : states_by_progress) {
    const std::size_t count = counts.at(state);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, lower_case(model::to_string(state))));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string repeated(std::string_view glyph, std::size_t times) {
  std::string text;
  while (times-- > 0) text += glyph;
  return text;
}

// Shares the rows out so that no state which needs attention is crowded out by another.
Counts share_rows(const Counts& counts, std::size_t rows) {
  Counts shares;
  const auto grant = [&](StepState state, std::size_t most) {
    const std::size_t more = std::min({counts.at(state) - shares[state], most, rows});
    shares[state] += more;
    rows -= more;
  };
  const std::size_t first_helping = std::max<std::size_t>(1, rows / states_by_urgency.size());
  for (const StepState state : states_by_urgency) grant(state, first_helping);
  for (const StepState state : states_by_urgency) grant(state, rows);
  return shares;
}

// The record does not tell a pending item from a running one, nor a cancelled one from a skipped one.
void add_items(const model::ItemCounts& items, Counts& counts) {
  counts[StepState::Succeeded] += items.succeeded;
  counts[StepState::Failed] += items.failed;
  counts[StepState::Running] += items.running;
  counts[StepState::Skipped] += items.skipped;
  counts[StepState::Waiting] += items.total - items.succeeded - items.failed - items.running - items.skipped;
}

Cell bar_of(Counts counts, std::size_t width, const std::string& progress) {
  std::size_t total = 0;
  for (const StepState state : states_by_progress) total += counts[state];
  if (total == 0) return cell("no steps");
  Counts widths;
  std::size_t used = 0;
  for (const auto& [state, count] : counts) {
    if (count > 0) used += widths[state] = std::max<std::size_t>(1, count * width / total);
  }
  std::size_t& widest = std::ranges::max_element(widths, {}, &Counts::value_type::second)->second;
  widest = widest + width - used;

  Cell bar;
  for (const StepState state : states_by_progress) {
    bar.push_back({repeated(has_ended(state) ? "█" : is_live(state) ? "▒" : "░", widths[state]), colour_of(state)});
  }
  bar.push_back({" " + progress, Colour::Bold});
  bar.push_back({fmt::format(" ({})", in_words(counts))});
  return bar;
}

}  // namespace

Cell progress_bar(const FlowView& flow) {
  Counts counts;
  for (const StepView& step : flow.steps) {
    if (step.counts.total > 0) {
      add_items(step.counts, counts);
    } else {
      ++counts[step.state];
    }
  }
  return bar_of(std::move(counts), bar_width, flow.progress());
}

Cell items_bar(const model::ItemCounts& items) {
  Counts counts;
  add_items(items, counts);
  return bar_of(std::move(counts), items_bar_width, fmt::format("{}/{}", items.done, items.total));
}

Excerpt choose_steps(const FlowView& flow, std::size_t rows) {
  Counts counts = count_states(flow);
  const Counts shares = share_rows(counts, rows);
  Excerpt excerpt;
  Counts seen;
  for (std::size_t index = 0; index < flow.steps.size(); ++index) {
    const StepState state = flow.steps[index].state;
    const std::size_t rank = state == StepState::Succeeded ? counts.at(state) - ++seen[state] : seen[state]++;
    if (rank < shares.at(state)) excerpt.shown.push_back(index);
  }
  for (auto& [state, count] : counts) count -= shares.at(state);
  excerpt.rest = in_words(counts);
  return excerpt;
}

}  // namespace jobflow::cli
