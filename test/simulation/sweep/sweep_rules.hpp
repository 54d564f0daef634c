// What the operator promises of items. Each check throws Breach.
#pragma once

#include "simulation/sweep/sweep_ledger.hpp"

namespace jobflow::simulation {

// Before the ledger has the job.
void check_item_start(const SweepLedger& ledger, const Work& work, const SweepJob& job);
// Once every job has ended, and all is stored.
void check_sweep_at_rest(const SweepLedger& ledger, const json::Value& status);

}  // namespace jobflow::simulation
