// What `plan` and `retry` print.
#pragma once

#include <string>
#include <vector>

#include "cli/render/terminal/style.hpp"
#include "cli/view/plan_view.hpp"

namespace jobflow::cli {

struct PlanLayout {
  Style style;
  bool all = false;  // else a long list names the first steps of each action and counts the rest
};

// Leaves out the plan's problems, which belong on standard error.
std::string render_plan(const PlanView& plan, const PlanLayout& layout);
std::string render_step_plans(const std::vector<StepPlan>& steps, const PlanLayout& layout);
// Adds the list `steps` to the object.
void write_step_plans(const std::vector<StepPlan>& steps, json::Editor& object);
std::string render_plan_json(const PlanView& plan);

}  // namespace jobflow::cli
