#include "store/fields.hpp"

#include <fmt/core.h>

#include <limits>

#include "base/time.hpp"
#include "model/pipeline/artifacts.hpp"

namespace jobflow::store {

void write_time(json::Writer& out, std::string_view key, std::optional<model::Time> time) {
  if (time) out.text(key, format_time(std::chrono::floor<std::chrono::seconds>(*time)));
}

std::optional<model::Time> read_time(const json::Value& value) {
  return parse_time(json::text(value));
}

std::string status_patch(std::uint64_t version, const std::function<void(json::Writer&)>& write_status) {
  json::Writer out(json::Writer::Root::List);
  out.object_item([&] {
    out.text("op", "add");
    out.text("path", "/status");
    out.object("value", [&] { write_status(out); });
  });
  out.object_item([&] {
    out.text("op", "replace");
    out.text("path", "/metadata/resourceVersion");
    out.text("value", std::to_string(version));
  });
  return out.finish();
}

void write_condition(json::Writer& out, const model::Condition& condition, std::int64_t generation) {
  out.object_item([&] {
    out.text("type", condition.type);
    out.text("status", condition.holds ? "True" : "False");
    out.text("reason", condition.note.reason);
    out.text("message", condition.note.message);
    out.number("observedGeneration", generation);
    write_time(out, "lastTransitionTime", condition.since);
  });
}

void write_products(json::Writer& out, const model::TextMap& outputs) {
  const model::Products products(outputs);
  out.texts_if_any("outputs", products.values);
  out.texts_if_any("artifacts", products.artifacts);
}

model::TextMap read_products(const json::Value& holder) {
  model::TextMap outputs;
  for (const auto& [name, value] : json::members(json::at(holder, "outputs")))
    outputs.emplace(json::text(name), json::text(value));
  for (const auto& [name, place] : json::members(json::at(holder, "artifacts")))
    outputs.emplace(model::artifact_key(json::text(name)), json::text(place));
  return outputs;
}

std::string text_at(const json::Value& object, std::string_view key) {
  return std::string(json::text(json::at(object, key)));
}

std::int64_t number_at(const json::Value& object, std::string_view key, std::int64_t largest) {
  const json::Value& value = json::at(object, key);
  const auto number = value.IsNull() ? 0 : json::integer(value).value_or(-1);
  if (number < 0 || number > largest) throw UnreadableRecord(fmt::format("{} is out of range", key));
  return number;
}

std::uint32_t count_at(const json::Value& object, std::string_view key, std::uint32_t absent) {
  if (json::at(object, key).IsNull()) return absent;
  return static_cast<std::uint32_t>(number_at(object, key, std::numeric_limits<std::int32_t>::max()));
}

std::optional<model::Time> milliseconds_at(const json::Value& object, std::string_view key) {
  if (json::at(object, key).IsNull()) return std::nullopt;
  return model::Time(model::Duration(number_at(object, key, last_millisecond)));
}

}  // namespace jobflow::store
