// Reads the fields that several kinds of job have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "json/json.hpp"
#include "model/job.hpp"

namespace jobflow::jobs {

inline constexpr std::size_t max_name_bytes = 253;

// Reads a number of pods or jobs, and clamps it between 0 and the largest int32.
std::uint32_t count(const json::Value& value, std::uint32_t if_absent = 0);
// The length of "-<index>" for the last of `number` items.
std::size_t index_suffix_length(std::uint32_t number);
// The length of the "-xxxxx" that ends a generated name.
inline constexpr std::size_t random_suffix_length = 6;
// How many pods a batch/v1 JobSpec runs at once.
std::uint32_t pods_at_once(const json::Value& batch_spec);

json::Value* find_object(json::Value& root, std::initializer_list<std::string_view> path);

// Anyone who may edit a job decides what it says, and much of that is copied into the flow's status. So the next three
// functions return only what is small and valid there.
std::span<const json::Value> tasks_to_read(const json::Value& list);
// Returns nothing for a time before 1970 or from 2200 on, which could overflow once a duration is added.
std::optional<model::Time> read_time(const json::Value& value);
std::string read_name(const json::Value& value);

// Returns the object's condition of this type if its status is True, or else null.
const json::Value* true_condition(const json::Value& object, std::string_view type);

// Makes a Note from the reason and message of `state`, which is a condition or Volcano's status.state.
model::Note note_from(std::string_view reason, const json::Value& state);
model::Note suspension_note(const json::Value& object);
// Sets the phase of a job that is not Volcano's, together with Volcano's word for that phase.
void set_phase(model::Job& job, model::JobPhase phase, const json::Value& since = json::Value());

}  // namespace jobflow::jobs
