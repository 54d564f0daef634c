// Times one pass of the planner over flows of 500 and 5,000 steps, with half of their steps finished.
#include <fmt/format.h>
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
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
constexpr std::size_t rounds = 31;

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

// Each step waits for the ten before it.
Targets band(std::size_t step, std::size_t /*steps*/) {
  Targets before(std::min<std::size_t>(step, 10));
  std::iota(before.begin(), before.end(), step - before.size());
  return before;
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
    plan_ = planner_.pass(inputs(), record_);
    while (finished_ < steps / 2) finish_a_step();
  }

  Microseconds median_pass_after_a_job() {
    return median([&] {
      cool_caches();
      return finish_a_step();
    });
  }

  // Every step descends from the first, so all that has run becomes stale.
  Microseconds median_rerun() {
    flow_.spec.steps.front().definition.add(model::Definition::Part::Patch, "changed");
    return median_edit(finished_);
  }

  Microseconds median_edit(std::size_t reruns) {
    ++flow_.meta.generation;
    return median([&] {
      model::Record record = record_;
      cool_caches();
      const auto began = std::chrono::steady_clock::now();
      const plan::Plan plan = plan::Planner().pass(inputs(), record);
      const Microseconds taken = std::chrono::steady_clock::now() - began;
      if (plan.changes.size() != reruns) throw std::logic_error("the pass did not do what it is timed for");
      return taken;
    });
  }

  // Each step gains the first as a target, which it has followed all along through others.
  Microseconds median_implied_edges() {
    for (model::Step& step : std::span(flow_.spec.steps).subspan(1)) step.depends_on.targets.emplace_back("s0");
    flow_.graph = model::build_graph(flow_.spec, flow_.errors);
    return median_edit(0);
  }

 private:
  static Microseconds median(const std::function<Microseconds()>& measure) {
    std::vector<Microseconds> times(rounds);
    std::ranges::generate(times, measure);
    std::ranges::sort(times);
    return times[rounds / 2];
  }

  plan::Inputs inputs(std::span<const model::NodeId> changed = {}) const {
    return {flow_, jobs_, launches_, probes_, changed, {}, record_.revision()};
  }

  // Returns how long the pass took that saw it.
  Microseconds finish_a_step() {
    const auto [node, index] = plan_.starts.at(0);
    const std::string& step = flow_.spec.steps[index].name;
    jobs_.add({.node = node,
               .phase = model::JobPhase::Succeeded,
               .name = model::plain_job_name(flow_.meta.name, step),
               .step = step,
               .started = std::make_shared<model::AttemptRecord>(planner_.next_job(inputs(), record_, node).attempt)});
    ++finished_;
    const auto began = std::chrono::steady_clock::now();
    plan_ = planner_.pass(inputs(jobs_.take_changed()), record_);
    return std::chrono::steady_clock::now() - began;
  }

  model::Flow flow_;
  model::Record record_;
  model::JobTable jobs_;
  plan::Launches launches_;
  std::set<plan::ProbeKey> probes_;
  plan::Planner planner_;
  plan::Plan plan_;
  std::size_t finished_ = 0;
};

void measure(const Shape& shape) {
  HalfDoneFlow few(shape, small);
  HalfDoneFlow many(shape, large);
  const auto report = [&](std::string_view pass, Microseconds of_few, Microseconds of_many) {
    fmt::print("| {} | {} | {:.0f} | {:.0f} |\n", shape.name, pass, of_few.count(), of_many.count());
  };
  report("a job has ended", few.median_pass_after_a_job(), many.median_pass_after_a_job());
  report("an edit adds edges", few.median_implied_edges(), many.median_implied_edges());
  report("an edit reruns all", few.median_rerun(), many.median_rerun());
}

}  // namespace
}  // namespace jobflow

int main() try {
  using namespace jobflow;
  // Otherwise only the large record goes back to the kernel after each pass, and half its time is page faults.
  constexpr int keep_bytes = 30'000'000;
  mallopt(M_MMAP_THRESHOLD, keep_bytes);
  mallopt(M_TRIM_THRESHOLD, keep_bytes);
  fmt::print("| graph | pass | {} steps, µs | {} steps, µs |\n|---|---|---|---|\n", small, large);
  for (const Shape& shape :
       {Shape{"chain", chain}, Shape{"fan", fan}, Shape{"random", three_at_random}, Shape{"band", band}})
    measure(shape);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return EXIT_FAILURE;
}
