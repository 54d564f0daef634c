// Writes and reads the name, labels, annotations and owner that tie a job to its flow, step and attempt.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "jobs/built_in/kind.hpp"
#include "jobs/convert/conversion.hpp"

namespace jobflow::jobs {

// The facts that are written to a job's annotations.
struct Carried {
  model::AttemptRecord attempt;  // the order's, with what rendering has added
  std::optional<std::int64_t> ttl_seconds;
  Conversion conversion;
  std::string locks;
};

// Returns the text of the locks annotation: the step's own locks, or else those that a parent's step holds for this
// whole sub-flow.
std::string locks_of(const Order& order);

// Names the job. Throws CannotConvert if no name is short enough for what the names of its pods add to it.
std::string choose_name(const Order& order, const NameRules& rules);

// `own` is the metadata of the inline job, or null. Only its labels and annotations are kept.
void write_metadata(json::Editor metadata, const Order& order, std::string_view name, const json::Value& own,
                    const Carried& carried);
// Adds the labels that name the pods' flow and step.
void label_pods(json::Editor labels, const Order& order);
// Makes the flow the controller of the object.
void write_owner(json::Editor metadata, const model::Metadata& flow);

void read_metadata(const json::Value& metadata, std::string_view flow_name, model::Job& job);

}  // namespace jobflow::jobs
