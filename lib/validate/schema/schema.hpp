// The JobFlow CRD of manifests/crds, built into the program. It alone declares the fields of a flow, their defaults,
// their bounds and their words.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "json/json.hpp"

namespace jobflow::validate {

// One place in the CRD's OpenAPI schema.
struct Schema {
  std::string_view name;  // the field's name
  bool required = false;
  std::vector<Schema> fields;           // of an object, or of each object in a list
  std::vector<std::string_view> words;  // the values of an enum, or those allowed in a list of them
  std::optional<std::int64_t> minimum;
  std::optional<std::int64_t> maximum;
  const json::Value* default_value = nullptr;

  const Schema* field(std::string_view field_name) const;
  // Whether leaving the field out means the same as `value`. A field inside a list cannot declare a default, so there
  // an optional enum means its first word, and a flag means false.
  bool is_default(const json::Value& value) const;
};

const Schema& flow_schema();

}  // namespace jobflow::validate
