// The specs that a flow has had, and how to go back to one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/view/plan_view.hpp"
#include "store/history_entry.hpp"

namespace jobflow::cli {

// A revision's number is its generation.
struct Revision : store::EditHistory {
  model::Time time;
  // How many generations just before this one the operator never saw, or no longer keeps.
  std::int64_t unseen_before = 0;
  // The parameters that differ from the last known spec before this one. The first revision lists them all.
  std::vector<FieldChange> params;
};

// Returns the revisions, oldest first, so the last is the flow's present one. Entries of other flows are ignored.
std::vector<Revision> revisions_of(const json::Value& flow, const std::vector<store::HistoryEntry>& entries);
// Throws if the history lacks the revision or its spec.
const Revision& find_revision(const std::vector<Revision>& revisions, std::int64_t number);

// Returns `spec` with the controls of the spec `present`: stop, suspend, and the counters that rerun steps and items.
json::Document with_controls_of(const json::Value& present, const json::Value& spec);
// Returns the last revision that was not refused and differs from the present one in more than those controls. Throws
// if there is none, or a gap in the history comes first.
const Revision& previous_revision(const std::vector<Revision>& revisions);

}  // namespace jobflow::cli
