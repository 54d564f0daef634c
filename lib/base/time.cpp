#include "base/time.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace jobflow {
namespace {

using namespace std::chrono;

std::string date_and_clock(sys_seconds time) {
  // RFC 3339 has four digits for the year.
  time = std::clamp<sys_seconds>(time, sys_days(year(1) / 1 / 1), sys_days(year(10000) / 1 / 1) - 1s);
  const auto midnight = floor<days>(time);
  const year_month_day date(midnight);
  const hh_mm_ss clock(time - midnight);
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}"), static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count());
}

struct Unit {
  std::string_view name;
  double milliseconds;
};
constexpr std::array<Unit, 8> units{
    {{"ns", 1e-6}, {"us", 1e-3}, {"µs", 1e-3}, {"μs", 1e-3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}}};

}  // namespace

std::string format_time(sys_seconds time) {
  return date_and_clock(time) + 'Z';
}

std::string format_micro_time(system_clock::time_point time) {
  const auto whole = floor<seconds>(time);
  return fmt::format("{}.{:06}Z", date_and_clock(whole), floor<microseconds>(time - whole).count());
}

std::optional<sys_seconds> parse_time(std::string_view text) {
  constexpr std::string_view form = "0000-00-00T00:00:00+00:00";
  constexpr std::size_t clock_end = form.find('+');
  const auto zone = text.find_first_of("Z+-", clock_end);
  if (zone == std::string_view::npos) return std::nullopt;
  const auto offset = text.substr(zone);
  const std::string whole_seconds = std::string(text.substr(0, clock_end)).append(offset == "Z" ? "+00:00" : offset);
  const auto fits = [](char letter, char wanted) {
    return wanted == '0' ? letter >= '0' && letter <= '9' : letter == wanted || (wanted == '+' && letter == '-');
  };
  if (!std::ranges::equal(whole_seconds, form, fits)) return std::nullopt;
  // Not with a stream, which is slow, since each event of a job has several times.
  const auto pair_at = [&](std::size_t at) { return (whole_seconds[at] - '0') * 10 + (whole_seconds[at + 1] - '0'); };
  const year_month_day date = year(pair_at(0) * 100 + pair_at(2)) / pair_at(5) / pair_at(8);
  const hours hour(pair_at(11));
  const minutes minute(pair_at(14));
  const seconds second(pair_at(17));
  if (!date.ok() || hour >= 24h || minute >= 60min || second >= 60s) return std::nullopt;
  const minutes ahead = hours(pair_at(clock_end + 1)) + minutes(pair_at(clock_end + 4));
  return sys_days(date) + hour + minute + second - (offset.starts_with('-') ? -ahead : ahead);
}

std::optional<milliseconds> parse_duration(std::string_view text) {
  constexpr std::string_view numeric = "0123456789.";
  constexpr double longest = 9.2e12;
  if (text == "0") return milliseconds(0);
  double total = 0;
  do {
    const auto number = text.substr(0, text.find_first_not_of(numeric));
    text.remove_prefix(number.size());
    const auto name = text.substr(0, text.find_first_of(numeric));
    text.remove_prefix(name.size());
    double amount = 0;
    const auto [end, error] = std::from_chars(number.begin(), number.end(), amount);
    const auto* unit = std::ranges::find(units, name, &Unit::name);
    if (error != std::errc() || end != number.end() || unit == units.end()) return std::nullopt;
    total += amount * unit->milliseconds;
  } while (!text.empty());
  return total > longest ? std::nullopt : std::optional(milliseconds(std::llround(total)));
}

std::string format_duration(seconds duration) {
  const auto total = duration.count();
  if (total >= 3600) return fmt::format("{}h{}m{}s", total / 3600, total / 60 % 60, total % 60);
  if (total >= 60) return fmt::format("{}m{}s", total / 60, total % 60);
  return fmt::format("{}s", total);
}

}  // namespace jobflow
