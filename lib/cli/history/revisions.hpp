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
  std::int64_t unseen_before = 0;   // generations just before it, which the operator never saw or no longer keeps
  std::vector<FieldChange> params;  // that differ from the last known spec before it; all of them in the first
};

// The oldest first. The last is the flow's present one. Entries of other flows are passed over.
std::vector<Revision> revisions_of(const json::Value& flow, const std::vector<store::HistoryEntry>& entries);
// Throws if its spec is not known.
const Revision& find_revision(const std::vector<Revision>& revisions, std::int64_t number);

// `spec` with what steers the run taken from `present`: stop, suspend, and the counters that rerun steps and items.
json::Document with_controls_of(const json::Value& present, const json::Value& spec);
// The last revision that differs from the present one in more than that. Throws if there is none, or a gap comes first.
const Revision& previous_revision(const std::vector<Revision>& revisions);

}  // namespace jobflow::cli
