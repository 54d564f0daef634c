#include "jobs/attempt_annotation.hpp"

#include <limits>

#include "base/numbers.hpp"
#include "json/json.hpp"
#include "json/writer.hpp"

namespace jobflow::jobs {
namespace {

constexpr int annotation_format = 2;
constexpr int id_base = 36;

// "<id in base 36>[:<run>]", joined by commas. A run that is left out is 1.
std::string encode_after(const model::RunRefs& after) {
  std::string text;
  for (const auto [node, run] : after) {
    if (!text.empty()) text += ',';
    append_number(text, node, id_base);
    if (run != 1) append_number(text += ':', run, 10);
  }
  return text;
}

bool decode_after(std::string_view text, model::RunRefs& after) {
  while (!text.empty()) {
    model::RunRef& one = after.emplace_back(model::RunRef{.run = 1});
    if (!take_number(text, one.node, id_base)) return false;
    if (text.starts_with(':')) {
      text.remove_prefix(1);
      if (!take_number(text, one.run, 10)) return false;
    }
    if (!text.empty() && !text.starts_with(',')) return false;
    text.remove_prefix(text.empty() ? 0 : 1);
  }
  return true;
}

void write_names(json::Writer& out, std::string_view key, const std::vector<std::string>& names) {
  if (names.empty()) return;
  out.list(key, [&] {
    for (const std::string& name : names) out.text_item(name);
  });
}

std::vector<std::string> read_names(const json::Value& list) {
  std::vector<std::string> names;
  for (const json::Value& name : json::items(list) | std::views::take(model::max_outputs))
    names.emplace_back(json::text(name));
  return names;
}

model::TextMap read_texts(const json::Value& object) {
  model::TextMap texts;
  for (const auto& [name, value] : json::members(object)) texts.emplace(json::text(name), json::text(value));
  return texts;
}

}  // namespace

std::string encode_attempt(const model::AttemptRecord& attempt) {
  json::Writer out;
  out.number("format", annotation_format);
  if (attempt.item != model::no_item) {
    std::string key;
    append_number(key, attempt.item, id_base);
    out.text("item", key);
  }
  out.number("attempt", attempt.attempt);
  out.number("generation", attempt.generation);
  if (attempt.run != attempt.attempt) out.number("run", attempt.run);
  if (attempt.retries != 0) out.number("retries", attempt.retries);
  if (attempt.rerun != 0) out.number("rerun", attempt.rerun);
  out.text_if_any("definition", attempt.definition.text());
  out.text_if_any("after", encode_after(attempt.after));
  out.text_if_any("afterSteps", attempt.after_steps);
  if (attempt.template_digest != 0) out.number("template", static_cast<std::int64_t>(attempt.template_digest));
  out.text_if_any("resultKey", attempt.result_key);
  write_names(out, "outputs", attempt.outputs);
  write_names(out, "fileOutputs", attempt.file_outputs);
  out.texts_if_any("artifacts", attempt.artifacts);
  out.texts_if_any("configMaps", attempt.config_maps);
  return out.finish();
}

std::optional<model::AttemptRecord> decode_attempt(std::string_view text) {
  if (text.empty()) return std::nullopt;
  json::Document fields;
  try {
    fields = json::parse(text);
  } catch (const json::ParseError&) {
    return std::nullopt;
  }
  const auto number = [&](std::string_view key, std::int64_t absent) {
    return json::integer(json::at(fields, key)).value_or(absent);
  };
  // The record must be able to hold the next number too.
  constexpr std::int64_t largest = std::numeric_limits<std::int32_t>::max() / 2;
  const std::int64_t attempt = number("attempt", 0);
  const std::int64_t run = number("run", attempt);
  const std::int64_t retries = number("retries", 0);
  auto definition = model::Definition::parse(json::text(json::at(fields, "definition")));
  if (run < 1 || run > attempt || attempt > largest || retries < 0 || retries > largest || !definition)
    return std::nullopt;
  // Format 1 left out of its digests whatever a CRD may have added to a patch.
  if (number("format", 1) == 1) definition->mark_inexact();

  model::AttemptRecord record{.attempt = static_cast<model::Attempt>(attempt),
                              .run = static_cast<model::Attempt>(run),
                              .retries = static_cast<std::uint32_t>(retries),
                              .generation = number("generation", 0),
                              .rerun = number("rerun", 0),
                              .definition = std::move(*definition),
                              .after_steps = std::string(json::text(json::at(fields, "afterSteps"))),
                              .template_digest = static_cast<model::TemplateDigest>(number("template", 0))};
  record.outputs = read_names(json::at(fields, "outputs"));
  record.file_outputs = read_names(json::at(fields, "fileOutputs"));
  record.artifacts = read_texts(json::at(fields, "artifacts"));
  record.config_maps = read_texts(json::at(fields, "configMaps"));
  if (record.outputs.size() + record.artifacts.size() > model::max_outputs) return std::nullopt;
  record.result_key = std::string(json::text(json::at(fields, "resultKey")));
  std::string_view item = json::text(json::at(fields, "item"));
  if (!item.empty() && !take_number(item, record.item, id_base)) return std::nullopt;
  if (!decode_after(json::text(json::at(fields, "after")), record.after)) return std::nullopt;
  return record;
}

}  // namespace jobflow::jobs
