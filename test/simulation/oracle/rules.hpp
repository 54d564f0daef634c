// What the operator may do, and where it must end up. Each function throws Breach.
#pragma once

#include "simulation/oracle/ledger.hpp"

namespace jobflow::simulation {

// start_rules.cpp: as a create is sent. Fills in the attempt's definition and ancestry.
void check_start(const Ledger& ledger, Attempt& attempt, std::string_view body);
// As the server takes that create. A create has no precondition, so one that its sender has given up cannot be stopped.
// If it then crosses a later one, the step has a job too many, and all the operator can do is delete that.
bool crosses(const Attempt& attempt, const Attempt& other);
void check_creation(const Ledger& ledger, const Attempt& attempt);

// deletion_rules.cpp
void check_job_deletion(const Ledger& ledger, const Attempt& attempt, bool foreground, Instant now);
void check_flow_deletion(const Ledger& ledger, Instant now);

// record_rules.cpp: as the server takes a record, which the ledger does not hold yet.
void check_record(const Ledger& ledger, const model::Record& record);

// rest_rules.cpp: once no job moves, no fault occurs, and the operator has fallen silent.
void check_rest(const Ledger& ledger);
void check_templates_are_followed(const Ledger& ledger, const Store& store);
// Whether a policy stops the steps of this record that are no handlers.
bool is_surely_halted(const Spec& spec, const model::Record& record);

// status_rules.cpp: at rest too, for the fields that users and Volcano's clients read.
void check_status(const Ledger& ledger, const json::Value& status, bool has_added_fields);

}  // namespace jobflow::simulation
