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

// What a job takes from the operator and the cluster. Without these, as in a trial, it gets stand-ins.
struct Surroundings {
  const HelperImages* images = nullptr;
  const model::ArtifactLocation* artifacts = nullptr;
  const model::ConfigMapVersions* config_maps = nullptr;

  // The rest is for a sub-flow. Its artifacts go to the ArtifactStore or to the claim of its tree.
  std::string store_name;
  std::string own_claim;
  std::uint32_t retry = 0;        // the highest of its step that was seen
  std::string_view edited_child;  // the name of the child flow that the attempt keeps, or empty
};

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
  model::Job job;  // as read_job() will give it before it has a status, less uid, version and times
};

// A Note says why this step cannot become such a job: its reason is CannotConvert, InvalidValue or
// ArtifactMissing.
std::variant<Rendered, model::Note> render(const Order& order);

// Names the result of this job: a stored format. Empty if the job cannot be rendered.
std::string result_key(const Order& order, std::string_view made_by_targets);

// Whether the job can write files that a later job may overwrite. A stored result then says nothing of those files,
// unless it is that of the step's own latest attempt.
bool writes_shared_volume(const Order& order);

// Empty if the job cannot be rendered.
ConfigMapNames config_maps_in_job(const Order& order);

// The flow's, unless the step or its inline job has its own.
model::KueueLabels kueue_labels(const model::Flow& flow, const model::Step& step);

// The PersistentVolumeClaim of a flow whose workspace has a `claim`.
std::string render_workspace_claim(const model::Flow& flow);

struct Owner {
  std::string uid;
  std::string name;
};
// The JobFlow that controls this object.
std::optional<Owner> owning_flow(const json::Value& object);

// Never throws. Presence is Present or Deleting. `object` need not say its kind.
model::Job read_job(const model::JobKind& kind, const json::Value& object, std::string_view flow_name);

}  // namespace jobflow::jobs
