// Skips a node that will not run, and cancels one that is no longer wanted.
#pragma once

#include "plan/judge/halt.hpp"

namespace jobflow::plan {

// Why a node without a live job has to be skipped, or None. `stop` also skips a node that still lacks its approval.
model::SkipCause why_skip(const Pass& pass, const Node& node, const Verdict& condition, Halts halts,
                          bool lacks_approval);

// Records skips. It keeps the digest of each step's `if`, since thousands of items may need it.
class Skipper {
 public:
  void skip(Pass& pass, const Node& node, const Verdict& condition, model::SkipCause cause);
  std::uint32_t if_digest(const Pass& pass, const Group& group);

 private:
  std::map<model::StepIndex, std::uint32_t> if_digests_;
};

void cancel(Pass& pass, const Node& node, model::SkipCause cause);

// Says why a node was skipped or cancelled. `condition` is used only if it is what led to `cause`.
model::Note why_stopped(const Pass& pass, const Verdict& condition, model::SkipCause cause);

}  // namespace jobflow::plan
