// What a change of a JobTemplate or a ConfigMap means to the runs that were made from it.
#pragma once

#include <chrono>
#include <span>

#include "plan/pass/pass.hpp"

namespace jobflow::plan {

// A template that changes this soon after an edit of the flow is taken to be part of that edit.
inline constexpr model::Duration template_apply_window = std::chrono::seconds(10);

// These record where a run's template has changed, and ask for a recheck if that makes the run stale. The second is for
// a record that follows the spec.
void compare_all_templates(Pass& pass);
void compare_templates(Pass& pass, std::span<const model::NodeId> nodes);

// Under `templatePolicy: Follow`.
bool is_behind_template(const Pass& pass, const model::NodeRecord& node);
// Tools apply a flow before its templates, so a rerun can start on the template that was about to be replaced.
bool reran_just_before_template(const Pass& pass, const model::NodeRecord& node);

}  // namespace jobflow::plan
