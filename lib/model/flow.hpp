// A JobFlow without its status.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <set>
#include <string>

#include "model/errors.hpp"
#include "model/graph.hpp"
#include "model/job.hpp"
#include "model/spec.hpp"

namespace jobflow::model {

inline constexpr std::size_t approval_token_length = 12;
using ApprovalTokens = std::set<std::string, std::less<>>;

struct Metadata {
  std::string ns;
  std::string name;
  std::string uid;
  std::int64_t generation = 0;
  bool deleting = false;
  bool reapplied = false;  // a GitOps tool manages it, and would create it again if it were deleted
  KueueLabels kueue;
  Sparse<ApprovalTokens> approved;
  std::size_t annotation_bytes = 0;  // the size of all annotations but the one that holds the record
  SparseText schedule_uid;           // the UID of the CronJobFlow that owns it
  SparseText restored_from;          // the UID that it had before it was first restored from a backup
  SparseText workspace_uid;          // the UID of the claim that holds its steps' files
  SparseText locks;                  // for a sub-flow, the annotation with the locks that its parent step holds
};

// How large a flow's stored record may grow.
struct RecordRoom {
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  std::string_view remedy;  // what to advise a user whose spec needs a larger record
};

// What the installed CRD has done to the stored object. Only lib/store reads these.
struct SchemaFacts {
  bool stock = false;              // the CRD is Volcano's own, which keeps only Volcano's fields
  bool uses_additions = false;     // the spec would run differently without the fields that our CRD adds
  bool lost_additions = false;     // the spec had such fields, and the installed CRD hides them
  bool patches_defaulted = false;  // the server may have added defaults to its patches
};

struct Flow {
  Metadata meta;
  FlowSpec spec;  // as much as could be read, if there are errors
  Graph graph;
  Errors errors;
  std::size_t bytes = 0;  // the size of the stored object, less its status and its record annotation
  RecordRoom room;        // judged from the object alone
  SchemaFacts schema;

  // Whether a step of another flow runs this one.
  bool is_child() const { return !spec.short_form->caller.root_uid.empty(); }
  // The UID of the flow at the top of this one's tree of sub-flows. For a flow with no parent, that is its own.
  const std::string& root_uid() const { return is_child() ? spec.short_form->caller.root_uid : meta.uid; }
};

}  // namespace jobflow::model
