// The job of a step with `flow` is a child JobFlow. It differs from other jobs in two ways: it is stopped in place of
// being deleted, and its step's next attempt may be an edit of it.
#pragma once

#include "jobs/jobs.hpp"

namespace jobflow::jobs {

// Throws CannotConvert for a parameter that is unknown or missing, and for nesting that is too deep or has a circle.
Rendered render_child_flow(const Order& order);

// A flow lets a parameter with spaces, or an empty one, into a shell's command, since its author has chosen that. But
// a step may have chosen a child's parameter. This is the child with a value in its place that no flow would let in,
// for the caller to check. It is empty if there is no such parameter.
std::optional<Rendered> render_with_chosen_words_unsafe(Order order);

void read_child_flow(const json::Value& object, model::Job& job);

// JSON patches. Each holds only while the child is at the attempt that `child` shows, so none is applied twice or late.
// The first makes it the next attempt, which `rendered_body` is.
std::string child_edit_patch(const model::Job& child, std::string_view rendered_body);
std::string child_hold_patch(const model::Job& child, std::string_view field, bool value);

// A digest of the fields that decide what a flow runs and hands back. A stored format.
std::string digest_of_work(const json::Value& spec);

// Lays `given` over the defaults in the spec of a JobFlowTemplate, and makes it that of a JobFlow. Throws
// std::runtime_error, which names a parameter that is unknown or missing.
void apply_params(json::Editor spec, const json::Value& given);

}  // namespace jobflow::jobs
