#include "plan/run/phase.hpp"

namespace jobflow::plan {
namespace {

using model::Phase;
using model::SkipCause;

Phase phase_of(const Counters::Totals& totals, SkipCause halt, bool begun, Phase before) {
  if (halt == SkipCause::Failure && totals.unfinished_spared == 0) return Phase::Failed;
  if (halt == SkipCause::None && totals.unfinished == 0) return Phase::Failed;
  if (halt == SkipCause::Success && totals.unfinished == 0 && (totals.occupied == 0 || before == Phase::Succeed)) {
    return Phase::Succeed;
  }
  return begun || before != Phase::Pending ? Phase::Running : Phase::Pending;
}

}  // namespace

void update_phase(Pass& pass, const Counters::Totals& totals, SkipCause halt, bool begun) {
  const model::FlowRecord& flow = pass.record.flow();
  if (const Phase phase = phase_of(totals, halt, begun, flow.phase); phase != flow.phase) {
    model::FlowRecord& changed = pass.record.change_flow();
    changed.phase = phase;
    changed.completion_time.reset();
    changed.idle_since.reset();
  }
  const auto set_while = [&](std::optional<model::Time> model::FlowRecord::*since, bool holds) {
    if ((flow.*since).has_value() == holds) return;
    pass.record.change_flow().*since = holds ? std::optional(pass.in.now) : std::nullopt;
  };
  set_while(&model::FlowRecord::start_time, flow.start_time || !pass.spec().suspend);
  set_while(&model::FlowRecord::completion_time, flow.ended());
  set_while(&model::FlowRecord::idle_since, flow.ended() && totals.occupied == 0);
}

}  // namespace jobflow::plan
