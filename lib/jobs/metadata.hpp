// What a job's metadata says of its flow, step and attempt.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "jobs/built_in/kind.hpp"
#include "jobs/convert/conversion.hpp"

namespace jobflow::jobs {

// What travels in a job's annotations.
struct Carried {
  model::AttemptRecord attempt;  // the order's, with what rendering has added
  std::optional<std::int64_t> ttl_seconds;
  Conversion conversion;
  std::string locks;
};

// The text of the annotation: the locks of the step, or else those of the step that its flow lies inside.
std::string locks_of(const Order& order);

// Throws CannotConvert if the pods' names leave no room.
std::string choose_name(const Order& order, const NameRules& rules);

// `own` is the metadata of the inline job, or null. Only its labels and annotations are kept.
void write_metadata(json::Editor metadata, const Order& order, std::string_view name, const json::Value& own,
                    const Carried& carried);
// With the labels of its flow and step.
void label_pods(json::Editor labels, const Order& order);
// Makes the flow the controller of the object.
void write_owner(json::Editor metadata, const model::Metadata& flow);

void read_metadata(const json::Value& metadata, std::string_view flow_name, model::Job& job);

}  // namespace jobflow::jobs
