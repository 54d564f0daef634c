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
  std::size_t annotation_bytes = 0;  // of all but the record
  SparseText schedule_uid;           // of the CronJobFlow that owns it
  SparseText restored_from;          // the UID that it had before it was first restored from a backup
  SparseText workspace_uid;          // of the claim that holds its steps' files
  SparseText locks;                  // the annotation of a flow inside a step that holds locks
};

struct RecordRoom {
  std::size_t bytes = std::numeric_limits<std::size_t>::max();
  std::string_view remedy;  // for a spec whose record needs more
};

// What the installed CRD has done to the stored object. Only lib/store reads these.
struct SchemaFacts {
  bool stock = false;              // it has only Volcano's fields
  bool uses_additions = false;     // the spec would run differently without ours
  bool lost_additions = false;     // it had such fields, and the CRD hides them
  bool patches_defaulted = false;  // the server may have added defaults to its patches
};

struct Flow {
  Metadata meta;
  FlowSpec spec;  // as much as could be read, if there are errors
  Graph graph;
  Errors errors;
  std::size_t bytes = 0;  // of the object as it is stored, less its status and its record annotation
  RecordRoom room;        // as far as the object alone tells
  SchemaFacts schema;

  // Of the flow at the top of its tree, which may be itself.
  const std::string& root_uid() const {
    return spec.short_form->caller.root_uid.empty() ? meta.uid : spec.short_form->caller.root_uid;
  }
};

}  // namespace jobflow::model
