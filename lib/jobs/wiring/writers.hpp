// Says how the pods of a job run, as far as that bears on the artifacts that they write.
#pragma once

#include <cstdint>

#include "json/json.hpp"
#include "model/job.hpp"

namespace jobflow::jobs {

struct Writers {
  // What happens to a container that has failed. A described kind's controller may overrule the pod template.
  enum class Restart : std::uint8_t { AsTemplateSays, Never, InPlace, Unknown };

  bool sole_pod = true;  // the job has no other pod that writes these artifacts
  Restart restart = Restart::AsTemplateSays;
  bool may_be_cut_short = false;  // the job can succeed while some of them still run
};

Writers writers_of(const model::JobKind& kind, json::Value& spec);

}  // namespace jobflow::jobs
