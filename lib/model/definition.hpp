// What a node runs, as one digest for each part. A run is stale once its definition differs from the spec's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/pipeline/sparse.hpp"

namespace jobflow::model {

class Definition {
 public:
  // The letters are a stored format, and so is this order.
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
    Results = 'r',  // the lists of the steps whose `results` it takes
    Script = 's',
    Artifacts = 'a',
    Inputs = 'i',
    Params = 'm',      // of a sub-flow, which always has this part
    JobResults = 'q',  // those that its job takes, where its `if` takes more
    PatchDefaults = 'd',
    Placement = 'l',  // no part of the definition, but it travels with it
  };
  static constexpr std::size_t digest_length = 12;

  // Empty if the text cannot be a definition.
  static std::optional<Definition> parse(std::string_view text);
  const std::string& text() const { return *text_; }

  // Parts are added in their order.
  void add(Part part, std::string_view content);
  // The part's digest, or empty.
  std::string_view operator[](Part part) const;

  // The API server may have added defaults to the patch, so PatchDefaults does not show what the user wrote.
  bool inexact() const { return text_->ends_with(inexact_mark); }
  void mark_inexact();
  // Without its last three parts, as the status shows it.
  std::string_view shown() const;

  bool operator==(const Definition&) const = default;

 private:
  static constexpr char inexact_mark = '?';
  Sparse<std::string> text_;  // copies share it
};

}  // namespace jobflow::model
