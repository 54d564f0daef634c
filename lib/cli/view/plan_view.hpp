// What applying some files would do, step by step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/input/problem.hpp"
#include "cli/view/flow_view.hpp"
#include "json/json.hpp"
#include "model/flow.hpp"
#include "plan/preview.hpp"

namespace jobflow::cli {

enum class StepAction : std::uint8_t {
  Add,
  Restore,
  Unskip,
  Change,  // edited, but nothing runs again for it
  Rerun,
  Outdate,
  Skip,
  Cancel,
  Remove,
  Keep,
};

struct StepPlan {
  std::string name;
  StepAction action = StepAction::Keep;
  std::optional<model::StepState> state;  // at present; empty for a step that the flow does not have yet
  std::string reason;
  bool cancels_job = false;
  std::string job;  // of its latest attempt
  std::size_t cancelled_items = 0;
  bool adds_items = false;
  std::size_t cached = 0;         // how many of its jobs a stored result would replace
  bool template_changed = false;  // its run stays, though its template or a ConfigMap is no longer the same
  std::vector<std::string> replaced_artifacts;
  // For a sub-flow that is edited in place, the steps of all levels below, each named by its path.
  std::vector<StepPlan> inner;
};

enum class ObjectAction : std::uint8_t { Create, Update, Keep, Refuse };

struct FieldChange {
  std::string field;
  std::string before;  // JSON, or empty if the field is not set
  std::string after;
};

struct FlowPlan {
  std::string ns;
  std::string name;
  ObjectAction action = ObjectAction::Keep;
  std::vector<FieldChange> fields;  // of the spec, beside its steps
  std::vector<StepPlan> steps;      // in dependency order, then the removed ones

  std::size_t count(StepAction wanted) const;
  std::size_t jobs_cancelled() const;
};

// What would happen to a template, an ArtifactStore or a JobKind.
struct ObjectPlan {
  std::string ns;
  std::string name;
  ObjectAction action = ObjectAction::Keep;
};

struct SchedulePlan {
  std::string ns;
  std::string name;
  ObjectAction action = ObjectAction::Keep;
  std::string next_time;  // empty if it is suspended
};

struct PlanView {
  std::vector<FlowPlan> flows;
  std::vector<ObjectPlan> templates;
  std::vector<ObjectPlan> stores;
  std::vector<SchedulePlan> schedules;
  std::vector<ObjectPlan> flow_templates;
  std::vector<ObjectPlan> kinds;
  Problems problems;
  Problems warnings;
};

struct TreePreview : plan::Preview {
  std::map<std::string, std::vector<StepPlan>, std::less<>> inner;  // by step: see StepPlan::inner
};

// Each step, followed by its inner ones.
std::vector<const StepPlan*> with_inner(const std::vector<StepPlan>& steps);

// Joins the preview with the steps that it leaves alone. `after` must be valid.
std::vector<StepPlan> plan_steps(const FlowView& present, const model::FlowSpec& before, const model::Flow& after,
                                 const TreePreview& preview);
// Compares the parameters of two specs. Each change's `field` is the name of a parameter.
std::vector<FieldChange> changed_params(const json::Value& before, const json::Value& after);
// Compares the specs of two flow objects, except for their steps.
std::vector<FieldChange> changed_policies(const json::Value& before, const json::Value& after);

}  // namespace jobflow::cli
