// What the operator may rightly believe of jobs and steps. It sees the truth late and may skip generations, so each
// answer is an upper bound. The bounds are tight for whatever has been stored before the next edit.
#pragma once

#include "simulation/oracle/ledger.hpp"

namespace jobflow::simulation {

enum class Verdict : std::uint8_t { Ignored, Retried, RetriedUncounted, Final };

// When the attempt may first have counted as failed, if at all.
std::optional<Instant> failure_time(const Attempt& attempt);
bool may_be_judged(const Ledger& ledger, const Attempt& attempt, Verdict verdict);
bool may_succeed(const Ledger& ledger, const Attempt& attempt);

// Whether the step may start while this job of its target is live.
bool passes_while_live(const Step& step, const Life& target);

bool may_be_skipped(const Ledger& ledger, const Spec& spec, const Step& step);
// These three ask of each generation from the attempt's own to `last`.
bool may_have_been_skipped(const Ledger& ledger, const Attempt& attempt, Generation last);
// By a policy.
bool may_be_cancelled(const Ledger& ledger, const Attempt& attempt, Generation last);
// Cancelled, or skipped while it waited for a retry or its create seemed lost.
bool may_be_stopped(const Ledger& ledger, const Attempt& attempt, Generation last);

}  // namespace jobflow::simulation
