#include "cli/render/lanes.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <unordered_map>

namespace jobflow::cli {
namespace {

// What a lane does in one row. All edges that lead to one step share a lane.
enum class LaneMark : std::uint8_t { Empty, Passes, Step, Opens, Joins };
using Marks = std::vector<LaneMark>;
using Lanes = std::vector<std::optional<std::size_t>>;  // the step that each leads to

std::vector<std::vector<std::size_t>> followers_of(const FlowView& flow) {
  std::unordered_map<std::string_view, std::size_t> positions;
  std::vector<std::vector<std::size_t>> followers(flow.steps.size());
  for (std::size_t step = 0; step < flow.steps.size(); ++step) {
    positions.emplace(flow.steps[step].name, step);
    for (const std::string& target : flow.steps[step].depends_on.targets) {
      std::vector<std::size_t>& list = followers[positions.at(target)];
      if (list.empty() || list.back() != step) list.push_back(step);
    }
  }
  return followers;
}

std::size_t free_lane(Lanes& lanes, const Marks& row_above = {}) {
  const auto under_a_step = [&](std::size_t lane) {
    return lane < row_above.size() && row_above[lane] == LaneMark::Step;
  };
  std::size_t lane = 0;
  while (lane < lanes.size() && (lanes[lane] || under_a_step(lane))) ++lane;
  if (lane == lanes.size()) lanes.emplace_back();
  return lane;
}

std::size_t lane_to(const Lanes& lanes, std::size_t step) {
  return std::ranges::find(lanes, std::optional(step)) - lanes.begin();
}

Marks advance(Lanes& lanes, std::size_t step, const std::vector<std::size_t>& followers, const Marks& row_above) {
  std::size_t own = lane_to(lanes, step);
  // A step right under another reads as following it, so one with no targets keeps out of that place.
  if (own == lanes.size()) own = free_lane(lanes, row_above);
  lanes[own].reset();

  Marks marks;
  for (const auto& lane : lanes) marks.push_back(lane ? LaneMark::Passes : LaneMark::Empty);
  for (const std::size_t follower : followers) {
    std::size_t lane = lane_to(lanes, follower);
    const bool joins = lane < lanes.size();
    if (!joins) lane = lanes[own] ? free_lane(lanes) : own;
    lanes[lane] = follower;
    marks.resize(lanes.size());
    marks[lane] = joins ? LaneMark::Joins : LaneMark::Opens;
  }
  marks[own] = LaneMark::Step;
  return marks;
}

std::string_view glyph(LaneMark mark, bool from_left, bool to_right) {
  if (mark == LaneMark::Opens) return from_left && to_right ? "┬" : from_left ? "╮" : "╭";
  if (mark == LaneMark::Joins) return from_left && to_right ? "┼" : from_left ? "┤" : "├";
  if (mark == LaneMark::Passes) return "│";
  return from_left && to_right ? "─" : " ";
}

Cell draw_row(const Marks& marks, model::StepState state) {
  const auto connected = [](LaneMark mark) { return mark != LaneMark::Empty && mark != LaneMark::Passes; };
  const std::size_t first = std::ranges::find_if(marks, connected) - marks.begin();
  const std::size_t last = marks.rend() - std::find_if(marks.rbegin(), marks.rend(), connected) - 1;
  Cell row{{.colour = Colour::Dim}};
  for (std::size_t lane = 0; lane < marks.size(); ++lane) {
    const bool from_left = lane > first && lane <= last;
    if (lane > 0) row.back().text += from_left ? "─" : " ";
    if (marks[lane] == LaneMark::Step) {
      row.push_back({std::string(symbol_of(state)), colour_of(state)});
      row.push_back({.colour = Colour::Dim});
    } else {
      row.back().text += glyph(marks[lane], from_left, lane >= first && lane < last);
    }
  }
  return row;
}

}  // namespace

std::optional<std::vector<Cell>> draw_lanes(const FlowView& flow, std::size_t most_lanes) {
  if (!flow.ordered) return std::nullopt;
  const auto followers = followers_of(flow);
  if (std::ranges::all_of(followers, [](const auto& list) { return list.empty(); })) return std::nullopt;
  Lanes lanes;
  std::vector<Marks> rows;
  for (std::size_t step = 0; step < flow.steps.size(); ++step) {
    rows.push_back(advance(lanes, step, followers[step], rows.empty() ? Marks() : rows.back()));
    if (lanes.size() > most_lanes) return std::nullopt;
  }
  std::vector<Cell> cells;
  for (std::size_t step = 0; step < rows.size(); ++step) {
    rows[step].resize(lanes.size());
    cells.push_back(draw_row(rows[step], flow.steps[step].state));
  }
  return cells;
}

}  // namespace jobflow::cli
