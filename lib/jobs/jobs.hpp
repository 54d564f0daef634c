// Turns a step into a job of some kind, and reads that job back.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "jobs/config_maps.hpp"
#include "jobs/wiring/helper_containers.hpp"
#include "json/json.hpp"
#include "model/flow.hpp"
#include "model/job.hpp"
#include "model/pipeline/reference.hpp"
#include "model/topology.hpp"

namespace jobflow::jobs {

// What a job takes from the operator and the cluster. A caller that only tries whether a step can be rendered may leave
// these unset, and the job then gets stand-ins.
struct Surroundings {
  const HelperImages* images = nullptr;
  const model::ArtifactLocation* artifacts = nullptr;
  const model::ConfigMapVersions* config_maps = nullptr;

  // The remaining fields are for a sub-flow. Its artifacts go to the ArtifactStore `store_name`, or else to the claim
  // that it shares with the flows above it.
  std::string store_name;
  std::string own_claim;
  std::uint32_t retry = 0;           // the highest `retry` that the step has had
  std::string_view edited_child;     // the child flow that this attempt edits in place, or empty
  std::string_view made_by_targets;  // what the step's targets have made
  bool must_run = false;             // the step's `rerun` was raised
};

// All that is needed to render the job of one attempt.
struct Order {
  const model::Flow& flow;
  const model::Step& step;
  const model::AttemptRecord& attempt;
  model::JobKind kind;             // the step's own with its description, or the one that a template becomes
  std::string_view template_spec;  // JSON text; unused for an inline job
  const model::TopologyLevels& topology_levels;
  model::Resolve values;
  model::Item item;  // empty unless the attempt is an item's
  Surroundings around;
};

struct Rendered {
  std::string body;
  model::Job job;  // what read_job() will give for the new job, but without its uid, version and times
};

// Returns the job, or a Note that says why the step cannot become one. The Note's reason is CannotConvert,
// InvalidSubFlow, InvalidValue or ArtifactMissing.
std::variant<Rendered, model::Note> render(const Order& order);

// Returns the cache key of the job's result, or an empty string if the job cannot be rendered. The key is a stored
// format.
std::string result_key(const Order& order, std::string_view made_by_targets);

// Whether the job can write files that a later job may overwrite. A stored result then says nothing of those files,
// unless it is that of the step's own latest attempt.
bool writes_shared_volume(const Order& order);

// Returns the ConfigMaps that the job's pods read, or none if the job cannot be rendered.
ConfigMapNames config_maps_in_job(const Order& order);

// Returns the Kueue labels of the step's job. They are the flow's, unless the step or its inline job has its own.
model::KueueLabels kueue_labels(const model::Flow& flow, const model::Step& step);

// The PersistentVolumeClaim of a flow whose workspace has a `claim`.
std::string render_workspace_claim(const model::Flow& flow);

struct Owner {
  std::string uid;
  std::string name;
};
std::optional<Owner> owning_flow(const json::Value& object);

// Reads a job's state from its object, which need not have a `kind` field. Never throws. The job's presence is Present
// or Deleting.
model::Job read_job(const model::JobKind& kind, const json::Value& object, std::string_view flow_name);

}  // namespace jobflow::jobs
