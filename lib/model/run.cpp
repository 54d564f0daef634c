#include "model/run.hpp"

#include <algorithm>

#include "base/numbers.hpp"

namespace jobflow::model {
namespace {

bool take(std::string_view& text, char letter) {
  if (!text.starts_with(letter)) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

std::string encode_ranges(std::vector<PlacedRun> runs, int base) {
  std::ranges::sort(runs);
  std::string text;
  for (std::size_t first = 0, last = 0; first < runs.size(); first = ++last) {
    while (last + 1 < runs.size() && runs[last + 1] == PlacedRun{runs[last].position + 1, runs[last].run}) ++last;
    if (!text.empty()) text += ',';
    append_number(text, runs[first].position, base);
    if (last != first) append_number(text += '-', runs[last].position, base);
    if (runs[first].run != 1) append_number(text += ':', runs[first].run, base);
  }
  return text;
}

std::optional<std::vector<PlacedRun>> decode_ranges(std::string_view text, int base, std::size_t positions,
                                                    std::size_t most) {
  std::vector<PlacedRun> runs;
  while (!text.empty()) {
    PlacedRun first{.run = 1};
    if ((!runs.empty() && !take(text, ',')) || !take_number(text, first.position, base)) return std::nullopt;
    std::uint32_t last = first.position;
    if (take(text, '-') && !take_number(text, last, base)) return std::nullopt;
    if (take(text, ':') && !take_number(text, first.run, base)) return std::nullopt;
    if (last < first.position || last >= positions || (!runs.empty() && first < runs.back())) return std::nullopt;
    if (runs.size() + (last - first.position) >= most) return std::nullopt;
    for (; first.position <= last; ++first.position) runs.push_back(first);
  }
  return runs;
}

}  // namespace jobflow::model
