// The rules of `stop`, timeouts, `finally` and approvals. Each check throws Breach.
#pragma once

#include "simulation/oracle/ledger.hpp"

namespace jobflow::simulation {

// Before anything is judged.
void note_deadlines(Ledger& ledger, Instant now);
void note_approval(Ledger& ledger, const std::string& step, const std::string& token);

void check_controls_at_start(const Ledger& ledger, const Attempt& attempt, const Spec& spec, const Step& step);
// At rest, under a spec that is planned.
void check_controls_at_rest(const Ledger& ledger, const Spec& spec);
// Whether its turn has yet to come, or its token to be given.
bool is_held_by_controls(const Ledger& ledger, const Spec& spec, const Step& step);
bool waits_for_other_steps(const Ledger& ledger, const Spec& spec, const Step& step);

}  // namespace jobflow::simulation
