// The job of a step with `flow` is a child JobFlow. It differs from other jobs in two ways: it is stopped in place of
// being deleted, and its step's next attempt may be an edit of it.
#pragma once

#include "jobs/jobs.hpp"

namespace jobflow::jobs {

// Throws CannotConvert for a parameter that is unknown or missing, and for nesting that is too deep or has a circle.
Rendered render_child_flow(const Order& order);

// A flow lets a parameter that is empty or has spaces into a shell's command, since the flow's author chose it. But a
// child's parameter may come from a step's output or an item. This renders the child with each such value replaced by
// one that no flow lets in, so that validating it shows whether the value reaches a shell. Returns nothing if there is
// no such value.
std::optional<Rendered> render_with_chosen_words_unsafe(Order order);

void read_child_flow(const json::Value& object, model::Job& job);

// Both functions return a JSON patch that holds only while the child is at the attempt that `child` shows, so none is
// applied twice or late. This one turns the child into its next attempt, `rendered_body`.
std::string child_edit_patch(const model::Job& child, std::string_view rendered_body);
// Sets the child's `stop` or `suspend`, whichever `field` names.
std::string child_hold_patch(const model::Job& child, std::string_view field, bool value);

// Digests the fields that decide what a flow runs and hands back, so that a parent can tell whether its child was
// edited by hand. The digest is a stored format.
std::string digest_of_work(const json::Value& spec);

// Lays `given` over the defaults in the spec of a JobFlowTemplate, and makes it that of a JobFlow. Throws
// std::runtime_error, which names a parameter that is unknown or missing.
void apply_params(json::Editor spec, const json::Value& given);

}  // namespace jobflow::jobs
