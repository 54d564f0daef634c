#include "validate/schema/schema.hpp"

#include <algorithm>

#include "json/yaml.hpp"

namespace jobflow::validate {
namespace {

constexpr std::string_view flow_crd =
#include <jobflows.yaml.inc>
    ;

Schema read_schema(std::string_view name, const json::Value& declared) {
  Schema schema{.name = name,
                .minimum = json::integer(json::at(declared, "minimum")),
                .maximum = json::integer(json::at(declared, "maximum"))};
  if (const json::Value& value = json::at(declared, "default"); !value.IsNull()) schema.default_value = &value;

  const json::Value& items = json::at(declared, "items");
  const json::Value& each = items.IsNull() ? declared : items;
  for (const json::Value& word : json::items(json::at(each, "enum"))) schema.words.push_back(json::text(word));
  for (const auto& member : json::members(json::at(each, "properties"))) {
    Schema& field = schema.fields.emplace_back(read_schema(json::text(member.name), member.value));
    field.required = std::ranges::any_of(json::items(json::at(each, "required")),
                                         [&](const json::Value& word) { return json::text(word) == field.name; });
  }
  return schema;
}

// Keeps the value, without the YAML tree that it was read from.
json::Document read_crd() {
  const auto documents = json::parse_yaml(flow_crd);
  const json::Value& version = json::items(json::at(documents.front().value(), "spec", "versions")).front();
  return json::clone(json::at(version, "schema", "openAPIV3Schema"));
}

}  // namespace

const Schema* Schema::field(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &Schema::name);
  return found == fields.end() ? nullptr : &*found;
}

bool Schema::is_default(const json::Value& value) const {
  if (value.IsNull() || (value.IsArray() && value.Empty())) return true;
  if (default_value != nullptr) return json::dump(value) == json::dump(*default_value);
  return value.IsFalse() || (!required && !words.empty() && json::text(value) == words.front());
}

const Schema& flow_schema() {
  static const json::Document crd = read_crd();
  static const Schema schema = read_schema("JobFlow", crd);
  return schema;
}

}  // namespace jobflow::validate
