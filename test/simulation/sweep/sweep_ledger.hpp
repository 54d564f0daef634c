// All that has happened to a sweep: its specs, and the jobs of each step and item.
#pragma once

#include <set>

#include "model/job.hpp"
#include "simulation/sweep/sweep.hpp"
#include "simulation/world/cluster.hpp"

namespace jobflow::simulation {

struct Work {
  SweepStep step = Train;
  std::string item;  // empty unless the step fans out
  auto operator<=>(const Work&) const = default;
};

struct SweepJob {
  model::AttemptRecord claim;
  ObjectPtr object;
  const Life* life = nullptr;
  Instant requested;
  bool late = false;             // it was created when its sender no longer waited for it
  bool follows_failure = false;  // it is late, and another job had failed by then

  bool succeeded() const;
  bool failed() const { return life->ended && !succeeded(); }
};

struct SweepLedger {
  struct Edit {
    Sweep sweep;
    std::vector<std::string> items;
    bool at_rest = false;  // all was stored when it was made
  };

  const Edit& edit(std::int64_t generation) const { return edits.at(generation - 1); }
  std::int64_t generation() const { return static_cast<std::int64_t>(edits.size()); }
  const SweepJob* latest(const Work& work) const;
  // Whether the edit that made this generation invalidates what the work has done.
  bool invalidates(std::int64_t generation, const Work& work) const;
  // Whether it, or work that it waits for, has met a stated limit.
  bool is_exempt(const Work& work) const;

  std::vector<Edit> edits;
  std::map<Work, std::vector<SweepJob>> jobs;  // by attempt
  std::set<Work> met_limit;
};

std::string name_of(const Work& work);

}  // namespace jobflow::simulation
