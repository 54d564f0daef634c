// Helpers that read and write the small fields of a status, such as times, numbers and conditions.
#pragma once

#include <functional>
#include <stdexcept>

#include "json/json.hpp"
#include "json/writer.hpp"
#include "model/spec.hpp"
#include "model/status.hpp"

namespace jobflow::store {

struct UnreadableRecord : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Writes the time to the second, or nothing if there is no time.
void write_time(json::Writer& out, std::string_view key, std::optional<model::Time> time);
std::optional<model::Time> read_time(const json::Value& value);

// Returns a JSON patch that replaces the whole status. The server refuses it unless the object still has this version.
std::string status_patch(std::uint64_t version, const std::function<void(json::Writer&)>& write_status);

// Writes one item of a list of standard Kubernetes conditions.
void write_condition(json::Writer& out, const model::Condition& condition, std::int64_t generation);

// Splits a run's outputs into the fields `outputs` and `artifacts`, and writes each only if it has an entry.
void write_products(json::Writer& out, const model::TextMap& outputs);
model::TextMap read_products(const json::Value& holder);

std::string text_at(const json::Value& object, std::string_view key);

// These throw UnreadableRecord for a value that is out of range.
std::int64_t number_at(const json::Value& object, std::string_view key, std::int64_t largest);
std::uint32_t count_at(const json::Value& object, std::string_view key, std::uint32_t absent = 0);
std::optional<model::Time> milliseconds_at(const json::Value& object, std::string_view key);

// No stored time is later, in milliseconds since 1970: the end of the year 9999.
inline constexpr std::int64_t last_millisecond = 253'402'300'799'999;

}  // namespace jobflow::store
