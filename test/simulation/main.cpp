// Runs the real controller through seeded histories, and checks its promises. See README.md in this folder.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <optional>
#include <span>
#include <string_view>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "base/numbers.hpp"
#include "simulation/breach.hpp"
#include "simulation/history.hpp"

namespace jobflow::simulation {
namespace {

constexpr std::string_view usage = R"(usage: simulate [MODE] [--histories N] [--seed N] [--trace] [--keep-going]
  MODE           steps (the default), sweeps, large-sweeps, reuse, pins, schedules, locks, trees, artifacts or pods
  --histories N  how many to run: 3000 by default, or one if a seed is given
  --seed N       the seed of the first; each next one counts up
  --trace        print all that happens
  --keep-going   do not stop at the first breach
)";

constexpr double max_exempt_percent = 2;
constexpr double max_exempt_or_excused_percent = 8;
constexpr std::uint64_t histories_to_judge_exemptions = 1000;

struct Mode {
  std::string_view name;
  void (*run)(std::uint64_t seed, bool trace, Tally& tally);
};
constexpr std::array modes = {
    Mode{"steps", run_history},       Mode{"sweeps", run_sweep_history}, Mode{"large-sweeps", run_large_sweep_history},
    Mode{"reuse", run_reuse_history}, Mode{"pins", run_pin_history},     Mode{"schedules", run_schedule_history},
    Mode{"locks", run_lock_history},  Mode{"trees", run_tree_history},   Mode{"artifacts", run_artifact_history},
    Mode{"pods", run_pod_history}};

struct Flags {
  Mode mode = modes.front();
  std::optional<std::uint64_t> histories;
  std::optional<std::uint64_t> seed;
  bool trace = false;
  bool keep_going = false;
};

std::optional<Flags> parse_flags(std::span<char*> words) {
  Flags flags;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    if (const auto* mode = std::ranges::find(modes, word, &Mode::name); mode != modes.end()) {
      flags.mode = *mode;
      continue;
    }
    if (word == "--trace" || word == "--keep-going") {
      (word == "--trace" ? flags.trace : flags.keep_going) = true;
      continue;
    }
    const auto number = ++index < words.size() ? parse_integer<std::uint64_t>(words[index]) : std::nullopt;
    if (!number || (word != "--seed" && word != "--histories")) return std::nullopt;
    (word == "--seed" ? flags.seed : flags.histories) = number;
  }
  return flags;
}

bool passes(const Mode& mode, std::uint64_t seed, bool trace, Tally& tally) {
  // The work queue survives an exception, and only counts it.
  static const auto& errors =
      counter("controller_runtime_reconcile_errors_total", "Reconciles that failed.", {{"controller", "jobflow"}});
  try {
    const double errors_before = errors.Value();
    mode.run(seed, trace, tally);
    require(errors.Value() == errors_before, "a reconcile throws");
    return true;
  } catch (const std::exception& error) {
    fmt::print(stderr, "FAILED: {}. To see how: simulate {} --seed {} --trace\n", error.what(), mode.name, seed);
    return false;
  }
}

int simulate(const Flags& flags) {
  log::configure(flags.trace ? log::Level::Error : log::Level::Off, log::Format::Text);
  const std::uint64_t wanted = flags.histories.value_or(flags.seed ? 1 : 3000);
  std::uint64_t histories = 0;
  std::uint64_t failures = 0;
  Tally tally;
  for (; histories < wanted && (failures == 0 || flags.keep_going); ++histories) {
    if (!passes(flags.mode, flags.seed.value_or(1) + histories, flags.trace, tally)) ++failures;
  }
  const auto percent = [&](std::size_t steps) {
    return 100.0 * static_cast<double>(steps) / static_cast<double>(std::max<std::size_t>(tally.steps, 1));
  };
  fmt::print("{} of {} histories failed. The others had {} flows, {} edits, {} restarts, {} upgrades and {} jobs, ",
             failures, histories, tally.flows, tally.edits, tally.restarts, tally.upgrades, tally.attempts);
  fmt::print(
      "of which {} were reruns and {} retries. {:.2f}% of the steps that ran were exempt and {:.2f}% excused, and {} "
      "steps reused a "
      "result.\n",
      tally.reruns, tally.retries, percent(tally.exempt_steps), percent(tally.excused_steps), tally.reused_steps);
  const bool too_many_exempt = histories >= histories_to_judge_exemptions &&
                               (percent(tally.exempt_steps) > max_exempt_percent ||
                                percent(tally.exempt_steps + tally.excused_steps) > max_exempt_or_excused_percent);
  if (too_many_exempt) fmt::print(stderr, "FAILED: too many of the steps were not judged in full\n");
  return failures == 0 && !too_many_exempt ? 0 : 1;
}

}  // namespace
}  // namespace jobflow::simulation

int main(int argc, char** argv) try {
  const auto flags = jobflow::simulation::parse_flags(std::span(argv, argc).subspan(1));
  if (flags) return jobflow::simulation::simulate(*flags);
  fmt::print(stderr, "{}", jobflow::simulation::usage);
  return 2;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
