// A step with outputs succeeds only once they are read, and only if the record has room for them.
#pragma once

#include <optional>
#include <set>
#include <span>

#include "plan/pass.hpp"

namespace jobflow::plan {

class OutputIntake {
 public:
  // After observe().
  void take_in(Pass& pass, std::span<const model::NodeId> changed);
  // Names the next few jobs to read in the plan.
  void list_unread(Pass& pass) const;

 private:
  void conclude(Pass& pass, const model::Job& job, const OutputsRead& read);
  bool make_room(const Pass& pass, std::size_t bytes);

  std::set<model::NodeId> unread_;
  std::size_t known_room_ = 0;  // at least this much is free, so that not every output needs a walk of the record
};

}  // namespace jobflow::plan
