// What a change of a JobTemplate or a ConfigMap means to the runs that were made from it.
#pragma once

#include <chrono>
#include <span>

#include "plan/pass/pass.hpp"

namespace jobflow::plan {

// A template that changes this soon after an edit of the flow is taken to be part of that edit.
inline constexpr model::Duration template_apply_window = std::chrono::seconds(10);

// These record which runs were made from a template that has since changed, and ask for a recheck if that makes one
// stale. compare_templates() looks only at `nodes`, and needs a record that has the spec's steps.
void compare_all_templates(Pass& pass);
void compare_templates(Pass& pass, std::span<const model::NodeId> nodes);

// Whether the run is stale because its template has changed. That is so only under `templatePolicy: Follow`.
bool is_behind_template(const Pass& pass, const model::NodeRecord& node);
// Whether the node was rerun within template_apply_window before its template changed, under `templatePolicy: Pin`.
// Tools apply a flow before its templates, so such a rerun started on the template that was about to be replaced.
bool reran_just_before_template(const Pass& pass, const model::NodeRecord& node);

}  // namespace jobflow::plan
