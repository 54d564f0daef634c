// A hash of what a node runs, with one digest for each part, so that a rerun can name the part that changed. A run is
// stale once its definition differs from the spec's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/pipeline/sparse.hpp"

namespace jobflow::model {

class Definition {
 public:
  // Stored records hold these letters in this order, so neither may change.
  enum class Part : char {
    Template = 't',
    Job = 'j',
    Patch = 'p',
    Container = 'c',
    Env = 'e',
    Pod = 'o',
    Workspace = 'w',
    OutputNames = 'u',
    FanOut = 'f',
    Results = 'r',  // the item lists of the steps whose `results` this step takes
    Script = 's',
    Artifacts = 'a',
    Inputs = 'i',
    Params = 'm',      // a sub-flow's parameters; every sub-flow has this part
    JobResults = 'q',  // like Results, without those that only the step's `if` takes
    PatchDefaults = 'd',
    Placement = 'l',  // where its pods can run; a change of this alone makes no started run stale
  };
  static constexpr std::size_t digest_length = 12;

  static std::optional<Definition> parse(std::string_view text);
  const std::string& text() const { return *text_; }

  // Callers must add the parts in the order of Part.
  void add(Part part, std::string_view content);
  // The part's digest, or empty.
  std::string_view operator[](Part part) const;

  // Whether the API server may have added defaults to the patch, so that PatchDefaults may not be what the user wrote.
  bool inexact() const { return text_->ends_with(inexact_mark); }
  void mark_inexact();
  // The text that the status shows, which leaves out JobResults, PatchDefaults and Placement.
  std::string_view shown() const;

  bool operator==(const Definition&) const = default;

 private:
  static constexpr char inexact_mark = '?';
  Sparse<std::string> text_;  // copies share it
};

}  // namespace jobflow::model
