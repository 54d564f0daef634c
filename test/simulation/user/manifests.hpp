// Specs as the JSON that a user would apply.
#pragma once

#include "json/json.hpp"
#include "simulation/user/spec.hpp"

namespace jobflow::simulation {

inline constexpr std::string_view shared_template = "shared";
// Its value is the uid of the job that gave it.
inline constexpr std::string_view output_name = "job";
// A job gives back, as the output of this name, what it was given from a "target" of this name.
inline constexpr std::string_view echo_name = "echo";
inline constexpr int probed_port = 8080;
// Only retries that no limit counts can reach it.
inline constexpr int longest_backoff_seconds = 40;

// `stock` adds what Volcano's CRD injects into a patch.
void write_spec(json::Editor out, const Spec& spec, bool stock);
void write_template_spec(json::Editor out, std::string_view name);

// Whether the JSON of a job shows that it was made from this step's definition.
bool is_made_from(std::string_view job, const Step& step);
// What a job was given of a target's output.
std::string input_of(std::string_view job, std::string_view target);
// Empty until the template is edited.
std::string template_revision(std::string_view job_or_template);

// One line for the policies, and one for each step.
std::string describe(const Spec& spec);

}  // namespace jobflow::simulation
