// References such as $(params.rate), and how values are put in their place.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace jobflow::model {

struct Reference {
  enum class Kind : std::uint8_t {
    Param,
    ItemValue,
    FlowName,
    FlowNamespace,
    FlowUid,
    Outcome,
    FailedSteps,
    Output,
    State,
    Results,
    Artifact,  // Artifact and Input may stand only in `inputs`
    Input,
    Unknown
  };

  Kind kind = Kind::Unknown;
  std::string_view text;                         // the whole reference as it is written
  std::string_view step;                         // of Output, State and Results
  std::string_view name;                         // of Param, ItemValue and Output
  std::optional<std::string_view> default_text;  // of an Output: what follows `:-`

  bool tells_outcome() const { return kind == Kind::Outcome || kind == Kind::FailedSteps; }
  bool names_step() const {
    return kind == Kind::Output || kind == Kind::State || kind == Kind::Results || kind == Kind::Artifact;
  }
};

// Finds the first reference; the result points into `text`. Neither `$(HOME)` nor `$$(params.a)` is a reference.
std::optional<Reference> find_reference(std::string_view text);
// Finds the first reference, and leaves in `text` only what follows it.
std::optional<Reference> take_reference(std::string_view& text);
// Whether a parameter or an output can have this name.
bool is_value_name(std::string_view name);

// A value that cannot be used where it stands.
struct InvalidValue : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A reference without a default names an output that its step has not made, as after a skip or a failure.
struct MissingOutput : InvalidValue {
  using InvalidValue::InvalidValue;
};

// A reference without a default names an artifact that was not made.
struct MissingArtifact : MissingOutput {
  using MissingOutput::MissingOutput;
};

// How to keep the kubelet from expanding a `$(…)` that is part of a value, in variables, commands and arguments.
enum class Escape : std::uint8_t {
  None,
  EveryDollar,  // for a job, so that its containers get exactly the value
  WhereNeeded,  // for the definition hash: as a user would write it, so that a literal and a parameter hash alike
};

// Gives a reference's value, or nothing if the reference is to stay as text. May throw InvalidValue.
using Resolve = std::function<std::optional<std::string_view>(const Reference&)>;

// Replaces references with their values. References inside a value are left alone. Throws InvalidValue as soon as the
// values make the result longer than `limit` bytes.
std::string substitute(std::string_view text, const Resolve& resolve, Escape escape, std::size_t limit);

}  // namespace jobflow::model
