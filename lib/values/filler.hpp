// Puts values in place of the references in a part of a job.
#pragma once

#include <string>
#include <string_view>

#include "json/json.hpp"
#include "model/pipeline/reference.hpp"
#include "model/pipeline/short_form.hpp"

namespace jobflow::values {

// The most that values may add to one step's job.
inline constexpr std::size_t max_step_bytes = std::size_t{1} << 20U;
// The most that the short-form fields of all a flow's steps may take together, once their values are filled in.
inline constexpr std::size_t max_flow_bytes = std::size_t{32} << 20U;

// Returns the content of a JSON string, and any other value as JSON.
std::string as_text(const json::Value& value);

// A value that cannot be used, and the field in which it stands.
struct InvalidField : model::InvalidValue {
  InvalidField(std::string at_path, const std::string& cause) : InvalidValue(cause), path(std::move(at_path)) {}
  std::string path;
};

// Use one Filler for each job, since it counts the bytes that it adds. `path` names the field in errors.
class Filler {
 public:
  Filler(model::Resolve resolve, model::Escape escape) : resolve_(std::move(resolve)), escape_(escape) {}

  // This recurses, so check `value` with json::too_deep() first.
  void fill(json::Value& value, json::Allocator& allocator, std::string_view path);
  // Parses JSON text and fills it in. An empty text gives a null document.
  json::Document parse(std::string_view text, std::string_view path);
  std::string fill_text(std::string_view text, std::string_view path);
  model::TextMap fill_env(const model::TextMap& env, std::string_view path);

  std::size_t added_bytes() const { return added_bytes_; }

 private:
  enum class Place : std::uint8_t;

  void walk(json::Value& value, json::Allocator& allocator, Place place);
  std::string substitute(std::string_view text, bool expanded_by_kubelet);

  model::Resolve resolve_;
  model::Escape escape_;
  std::string path_;
  std::size_t added_bytes_ = 0;
};

}  // namespace jobflow::values
