// The *short form*: the fields with which a step needs no whole job, and with which steps pass values and files. They
// are held as they were written, with their references not filled in.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/pipeline/sparse.hpp"

namespace jobflow::model {

using TextMap = std::map<std::string, std::string, std::less<>>;
using Outputs = Sparse<TextMap>;

// What a flow sets for all its steps, or a step for itself.
struct PodSettings {
  TextMap env;
  std::string pod;  // JSON text, or empty
  TextMap labels;
  TextMap annotations;

  bool operator==(const PodSettings&) const = default;
};

// One entry of a step's `if`.
struct Requirement {
  // The enumerators must stay in the order of their words in the CRD.
  enum class Operator : std::uint8_t { In, NotIn, Gt, Ge, Lt, Le };

  std::string value;
  Operator comparison = Operator::In;
  std::vector<std::string> values;

  bool compares_numbers() const { return comparison >= Operator::Gt; }
  bool operator==(const Requirement&) const = default;
};

struct StepShortForm {
  PodSettings settings;
  std::string container;             // JSON text, or empty
  std::vector<std::string> outputs;  // their names, sorted, including those of `output_files`
  std::string script;
  TextMap output_files;     // the path of each, by name
  TextMap artifacts;        // the path of each, by name
  TextMap inputs;           // the reference of each, by its path or, for a sub-flow, by its name
  std::string flow_params;  // JSON text of what a sub-flow is given, or empty
  std::vector<std::pair<std::string, std::uint32_t>> locks;  // each name as it is written, with its limit
  std::vector<Requirement> requirements;
  std::vector<std::string> referenced_steps;  // sorted
  std::vector<std::string> results_of;        // the referenced steps whose `results` it takes, sorted
  std::vector<std::string> job_results_of;    // `results_of`, without the steps whose results only its `if` takes
  std::vector<std::string> used_params;       // the parameters that the step's own fields refer to, sorted

  bool uses_artifacts() const { return !artifacts.empty() || !inputs.empty(); }
  bool operator==(const StepShortForm&) const = default;
};

struct Workspace {
  std::string mount_path;  // empty if the flow has no workspace
  std::string claim_name;
  std::string claim;  // JSON text of the spec of a claim that the operator creates, or empty
  bool read_only = false;

  bool operator==(const Workspace&) const = default;
};

// What a parent tells its child flow. It is empty for a flow that has no parent.
struct Caller {
  std::string root;  // the flow at the top of the tree
  std::string root_uid;
  std::vector<std::string> path;  // for each level below that: its template, or the name of its inline step
  TextMap inputs;                 // the text of each input's Folder, by the input's name
  std::string claim_name;         // the root flow's own claim, if the tree keeps its artifacts there
  std::string made_by_targets;    // a digest of what the targets of each calling step have made, for cache keys
  bool must_run = false;          // the `rerun` of a calling step was raised, so no stored result may replace a job

  bool operator==(const Caller&) const = default;
};

struct FlowShortForm {
  PodSettings settings;
  Workspace workspace;
  std::string artifact_store;
  std::string artifact_claim;            // JSON text of a claim's spec, or empty
  TextMap params;                        // each parameter's value as text
  std::vector<std::string> used_params;  // the parameters that the flow's own fields refer to, sorted
  std::vector<std::string> json_params;  // the parameters whose values are not strings
  TextMap outputs;                       // the outputs that the flow hands to its caller, with references unfilled
  TextMap artifacts;                     // the artifacts that it hands to its caller, likewise
  Caller caller;
  bool references_in_jobs = false;  // references count in a step's `job` and `patch` too

  bool operator==(const FlowShortForm&) const = default;
};

inline constexpr std::size_t max_params = 256;
inline constexpr std::size_t max_outputs = 64;
inline constexpr std::size_t max_locks = 16;
// How many levels of sub-flows a flow may have below it.
inline constexpr std::size_t max_flow_depth = 5;

// A hash of a JobTemplate's spec, and for a step also of its ConfigMaps (see model/sources.hpp). 0 if it has neither.
using TemplateDigest = std::uint64_t;
// The digests of one namespace's templates, by name.
using TemplateDigests = std::map<std::string, TemplateDigest, std::less<>>;

}  // namespace jobflow::model
