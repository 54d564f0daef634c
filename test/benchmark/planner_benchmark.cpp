// Times one pass of the planner over flows of 500 and 5,000 steps, with half of their steps finished.
#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <stdexcept>

#include "model/names.hpp"
#include "plan/planner.hpp"

namespace jobflow {
namespace {

using Microseconds = std::chrono::duration<double, std::micro>;
using Targets = std::vector<std::size_t>;

constexpr std::size_t small = 500;
constexpr std::size_t large = 5000;
constexpr std::size_t rounds = 101;

Targets chain(std::size_t step, std::size_t /*steps*/) {
  return {step - 1};
}

// One step, then all others side by side, then one that waits for them.
Targets fan(std::size_t step, std::size_t steps) {
  if (step + 1 < steps) return {0};
  Targets all(step - 1);
  std::iota(all.begin(), all.end(), 1);
  return all;
}

Targets three_at_random(std::size_t step, std::size_t /*steps*/) {
  std::minstd_rand dice(step);
  dice.discard(2);
  return {dice() % step, dice() % step, dice() % step};
}

// A real pass follows a wait. Left warm, only the small flow would fit in the core's own cache.
void cool_caches() {
  constexpr std::size_t words = 4'000'000;
  static std::vector<std::uint64_t> ballast(words);
  std::iota(ballast.begin(), ballast.end(), ballast.back());
}

struct Shape {
  std::string_view name;
  Targets (*targets_of)(std::size_t step, std::size_t steps);
};

class HalfDoneFlow {
 public:
  HalfDoneFlow(const Shape& shape, std::size_t steps) {
    flow_.meta = {.ns = "team", .name = "flow", .generation = 1};
    for (std::size_t index = 0; index < steps; ++index) {
      model::Step& step = flow_.spec.steps.emplace_back(model::Step{.name = fmt::format("s{}", index)});
      for (const std::size_t target : index == 0 ? Targets() : shape.targets_of(index, steps)) {
        step.depends_on.targets.push_back(fmt::format("s{}", target));
      }
    }
    flow_.graph = model::build_graph(flow_.spec, flow_.errors);
    while (jobs_.size() < steps / 2) finish_ready_steps(steps / 2 - jobs_.size());
    pass(record_, 0);
  }

  // Every step descends from the first, so all that has run becomes stale.
  void change_first_step() {
    flow_.spec.steps.front().definition = "pchanged";
    ++flow_.meta.generation;
    reruns_ = jobs_.size();
  }

  Microseconds median_pass() const {
    std::vector<Microseconds> times;
    for (std::size_t round = 0; round < rounds; ++round) {
      model::Record record = record_;
      cool_caches();
      const auto began = std::chrono::steady_clock::now();
      const plan::Plan plan = pass(record, flow_.spec.steps.size());
      times.emplace_back(std::chrono::steady_clock::now() - began);
      if (plan.changes.size() != reruns_) throw std::logic_error("the pass did not do what it is timed for");
    }
    std::ranges::sort(times);
    return times[rounds / 2];
  }

 private:
  plan::Plan pass(model::Record& record, std::size_t most_starts) const {
    return plan::plan({.flow = flow_, .jobs = jobs_, .stored = record.revision, .start_budget = most_starts}, record);
  }

  void finish_ready_steps(std::size_t most) {
    const std::vector<plan::Start> starts = pass(record_, most).starts;
    if (starts.empty()) throw std::logic_error("the flow is stuck");
    for (const plan::Start& start : starts) {
      const std::string& step = flow_.spec.steps[start.step].name;
      jobs_.push_back({.key = model::step_key(step),
                       .phase = model::JobPhase::Succeeded,
                       .name = model::plain_job_name(flow_.meta.name, step),
                       .step = step,
                       .started = std::make_shared<model::AttemptRecord>(start.attempt)});
    }
  }

  model::Flow flow_;
  model::Record record_;
  std::vector<model::Job> jobs_;
  std::size_t reruns_ = 0;
};

void measure(const Shape& shape) {
  HalfDoneFlow few(shape, small);
  HalfDoneFlow many(shape, large);
  const auto report = [&](std::string_view pass) {
    const double of_few = few.median_pass().count();
    const double of_many = many.median_pass().count();
    fmt::print("| {} | {} | {:.0f} | {:.0f} | {:.2f} |\n", shape.name, pass, of_few, of_many,
               (of_many / large) / (of_few / small));
  };
  report("no edit");
  few.change_first_step();
  many.change_first_step();
  report("edit");
}

}  // namespace
}  // namespace jobflow

int main() try {
  using namespace jobflow;
  // Otherwise only the large record goes back to the kernel after each pass, and half its time is page faults.
  constexpr int keep_bytes = 30'000'000;
  mallopt(M_MMAP_THRESHOLD, keep_bytes);
  mallopt(M_TRIM_THRESHOLD, keep_bytes);
  fmt::print("| graph | pass | {} steps, µs | {} steps, µs | ratio per step |\n|---|---|---|---|---|\n", small, large);
  for (const Shape& shape : {Shape{"chain", chain}, Shape{"fan", fan}, Shape{"random", three_at_random}})
    measure(shape);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return EXIT_FAILURE;
}
