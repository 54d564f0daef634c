#include "validate/field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"

namespace jobflow::validate {
namespace {

std::string shown_value(const json::Value& value) {
  if (value.IsString()) return model::shown(json::text(value));
  if (value.IsObject()) return "{...}";
  if (value.IsArray()) return "[...]";
  return json::dump(value);
}

bool shows_value(model::ErrorType type) {
  return type != model::ErrorType::Required && type != model::ErrorType::Forbidden && type != model::ErrorType::TooLong;
}

std::string entry_path(std::string_view map, std::string_view key) {
  constexpr std::size_t longest_key = max_name_length + 1 + max_label_length;
  return fmt::format("{}[{}]", map, shorten(key, longest_key));
}

}  // namespace

Field::Field(const json::Value& value, std::string path, model::Errors& errors, const Schema* schema)
    : value_(&value), path_(std::move(path)), errors_(&errors), schema_(schema) {}

Field Field::or_default() const {
  return present() || schema_->default_value == nullptr ? *this : with(*schema_->default_value);
}

Field Field::operator[](std::string_view key) const {
  std::string path;
  path.reserve(path_.size() + 1 + key.size());
  path.append(path_).append(path_.empty() ? "" : ".").append(key);
  return {json::at(*value_, key), std::move(path), *errors_, schema_ == nullptr ? nullptr : schema_->field(key)};
}

Field Field::entry(std::string_view key) const {
  return {json::at(*value_, key), entry_path(path_, key), *errors_};
}

bool Field::has_type(bool matches, std::string_view type) const {
  if (!matches && present()) report(model::ErrorType::TypeInvalid, fmt::format("must be {}", type));
  return matches;
}

bool Field::can_walk(std::size_t count) const {
  if (count <= max_items) return errors_->size() < model::max_errors;
  const json::Value shown_count(static_cast<std::uint64_t>(count));
  with(shown_count).report(model::ErrorType::TooMany, fmt::format("must have at most {} items", max_items));
  return false;
}

Field Field::object() const {
  has_type(value_->IsObject(), "an object");
  return *this;
}

Field Field::required() const {
  if (!present()) report(model::ErrorType::Required);
  return *this;
}

std::vector<Field> Field::items() const {
  std::vector<Field> fields;
  if (!has_type(value_->IsArray(), "a list") || !can_walk(value_->Size())) return fields;
  fields.reserve(value_->Size());
  for (const json::Value& item : json::items(*value_)) {
    fields.emplace_back(item, fmt::format("{}[{}]", path_, fields.size()), *errors_, schema_);
    if (item.IsNull()) fields.back().report(model::ErrorType::TypeInvalid, "a list may not have an empty item");
  }
  return fields;
}

std::vector<std::pair<std::string_view, Field>> Field::entries() const {
  std::vector<std::pair<std::string_view, Field>> fields;
  const auto members = json::members(object().value());
  if (!can_walk(members.size())) return fields;
  for (const auto& member : members) {
    const std::string_view key = json::text(member.name);
    fields.emplace_back(key, Field(member.value, entry_path(path_, key), *errors_));
  }
  return fields;
}

std::optional<std::string_view> Field::text() const {
  if (!has_type(value_->IsString(), "a string")) return std::nullopt;
  return json::text(*value_);
}

std::optional<std::string_view> Field::text(const Syntax& syntax, std::size_t limit) const {
  const auto result = text();
  if (!result) return std::nullopt;
  if (result->size() > limit) {
    report(model::ErrorType::TooLong, fmt::format("may not be more than {} bytes", limit));
  } else if (!syntax.matches(*result)) {
    report(model::ErrorType::Invalid, syntax.demand);
  } else {
    return result;
  }
  return std::nullopt;
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> result;
  for (const Field& item : items()) result.emplace_back(item.text().value_or(""));
  return result;
}

std::optional<bool> Field::flag() const {
  if (!has_type(value_->IsBool(), "true or false")) return std::nullopt;
  return value_->GetBool();
}

std::optional<std::int64_t> Field::integer(std::int64_t least, std::int64_t most) const {
  const auto result = json::integer(*value_);
  if (!has_type(result.has_value(), "an integer")) return std::nullopt;
  if (*result >= least && *result <= most) return result;
  report(model::ErrorType::Invalid, *result < least ? fmt::format("must be greater than or equal to {}", least)
                                                    : fmt::format("must be less than or equal to {}", most));
  return std::nullopt;
}

std::optional<std::int64_t> Field::integer() const {
  return or_default().integer(schema_->minimum.value_or(0), schema_->maximum.value_or(max_int32));
}

std::optional<std::string_view> Field::word() const {
  const auto position = one_of(schema_->words);
  return position ? std::optional(schema_->words[*position]) : std::nullopt;
}

std::optional<double> Field::number() const {
  const std::int64_t least = schema_->minimum.value_or(0);
  if (!has_type(value_->IsNumber(), "a number")) return std::nullopt;
  if (value_->GetDouble() >= static_cast<double>(least)) return value_->GetDouble();
  report(model::ErrorType::Invalid, fmt::format("must be greater than or equal to {}", least));
  return std::nullopt;
}

std::optional<std::size_t> Field::one_of(std::span<const std::string_view> words) const {
  const auto word = text();
  if (!word) return std::nullopt;
  if (const auto found = std::ranges::find(words, *word); found != words.end()) return found - words.begin();
  std::string supported;
  for (const std::string_view each : words) supported.append(supported.empty() ? "" : ", ").append(model::shown(each));
  report(model::ErrorType::NotSupported, "supported values: " + supported);
  return std::nullopt;
}

bool Field::shallow() const {
  if (!json::too_deep(*value_)) return true;
  report(model::ErrorType::Forbidden, fmt::format("may not nest more than {} levels deep", json::max_depth));
  return false;
}

void Field::report(model::FieldError error) const {
  if (errors_->size() < model::max_errors) errors_->push_back(std::move(error));
}

void Field::report(model::ErrorType type, std::string_view detail) const {
  if (errors_->size() >= model::max_errors) return;
  errors_->push_back({type, path_, shows_value(type) ? shown_value(*value_) : "", std::string(detail)});
}

void Field::report_text(model::ErrorType type, std::string_view text, std::string_view detail) const {
  if (errors_->size() >= model::max_errors) return;
  errors_->push_back({type, path_, model::shown(text), std::string(detail)});
}

void drop_echoes(model::Errors& errors) {
  std::unordered_set<std::string> seen;
  std::erase_if(errors, [&](const model::FieldError& error) { return !seen.insert(model::to_string(error)).second; });

  std::unordered_map<std::string, std::size_t> mistyped;  // the first such error of each path
  for (std::size_t position = 0; position < errors.size(); ++position) {
    if (errors[position].type == model::ErrorType::TypeInvalid) mistyped.try_emplace(errors[position].path, position);
  }
  if (mistyped.empty()) return;

  const auto is_echo = [&](std::size_t position) {
    for (std::string path = errors[position].path;;) {
      if (const auto found = mistyped.find(path); found != mistyped.end()) return found->second != position;
      const auto last_part = path.find_last_of(".[");
      if (last_part == std::string::npos) return false;
      path.resize(last_part);
    }
  };
  model::Errors kept;
  for (std::size_t position = 0; position < errors.size(); ++position) {
    if (!is_echo(position)) kept.push_back(std::move(errors[position]));
  }
  errors = std::move(kept);
}

}  // namespace jobflow::validate
