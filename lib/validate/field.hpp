// A place in a user's object: its value, its path, and where to report what is wrong with it.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "json/json.hpp"
#include "model/errors.hpp"
#include "validate/schema/schema.hpp"
#include "validate/syntax.hpp"

namespace jobflow::validate {

inline constexpr std::int64_t max_int32 = std::numeric_limits<std::int32_t>::max();
// A longer list or map is reported and not read.
inline constexpr std::size_t max_items = 5000;

// Null counts as absent, as it does for the API server. Each reader gives an empty result for an absent field, and
// also for a bad one, which it reports.
class Field {
 public:
  // `schema` is what the CRD declares for this place, or null if it declares nothing.
  Field(const json::Value& value, std::string path, model::Errors& errors, const Schema* schema = nullptr);

  const json::Value& value() const { return *value_; }
  const std::string& path() const { return path_; }
  bool present() const { return !value_->IsNull(); }
  // Whether the field is absent or an empty string. Go's types cannot tell the two apart.
  bool empty() const { return !present() || (value_->IsString() && value_->GetStringLength() == 0); }
  // Returns the same place, but read as if it held `value`.
  Field with(const json::Value& value) const { return {value, path_, *errors_, schema_}; }
  // Returns the field with the CRD's default in place of an absent value.
  Field or_default() const;

  // A member: `path.key`. Call object() first, to have the type checked.
  Field operator[](std::string_view key) const;
  // An entry of a map such as labels: `path[key]`.
  Field entry(std::string_view key) const;

  // These report a field that is not an object, or is absent. They return the field, so that calls can be chained.
  Field object() const;
  Field required() const;

  std::vector<Field> items() const;
  // Each entry of a map, with its key.
  std::vector<std::pair<std::string_view, Field>> entries() const;
  std::optional<std::string_view> text() const;
  std::optional<std::string_view> text(const Syntax& syntax, std::size_t limit = std::string_view::npos) const;
  // An item that is not a string gives an empty text, so that the others keep their positions.
  std::vector<std::string> texts() const;
  std::optional<bool> flag() const;
  std::optional<std::int64_t> integer(std::int64_t least, std::int64_t most = max_int32) const;
  // The position of the text among `words`.
  std::optional<std::size_t> one_of(std::span<const std::string_view> words) const;

  // These take the allowed range, or the allowed words, from the CRD.
  std::optional<std::int64_t> integer() const;
  std::optional<double> number() const;
  std::optional<std::string_view> word() const;
  // The enumerators must be in the order of the CRD's words. A bad word, or an absent one with no default, gives the
  // first.
  template <class Enum>
  Enum choice() const {
    return static_cast<Enum>(or_default().one_of(schema_->words).value_or(0));
  }

  // Reports an error and returns false if the value nests too deeply for functions that recurse.
  bool shallow() const;

  // The error quotes the field's value, for the types of error for which Kubernetes does.
  void report(model::ErrorType type, std::string_view detail = {}) const;
  void report(model::FieldError error) const;
  // The error quotes `text`, such as a default or a key, in place of the field's value.
  void report_text(model::ErrorType type, std::string_view text, std::string_view detail = {}) const;

 private:
  bool has_type(bool matches, std::string_view type) const;
  bool can_walk(std::size_t count) const;

  const json::Value* value_;
  std::string path_;
  model::Errors* errors_;
  const Schema* schema_;
};

// A field of the wrong type also reads as absent or empty. This drops the errors that only follow from that, and
// those that a second check of the same field has repeated.
void drop_echoes(model::Errors& errors);

}  // namespace jobflow::validate
