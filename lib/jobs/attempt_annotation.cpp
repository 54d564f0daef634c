#include "jobs/attempt_annotation.hpp"

#include <charconv>
#include <limits>

#include "json/json.hpp"
#include "json/writer.hpp"

namespace jobflow::jobs {
namespace {

constexpr int key_base = 36;

// "<key in base 36>[:<run>]", joined by commas. A run that is left out is 1.
std::string encode_after(const std::vector<model::AttemptRecord::Predecessor>& after) {
  std::string text;
  for (const auto& [step, run] : after) {
    std::array<char, 16> digits{};
    if (!text.empty()) text += ',';
    text.append(digits.begin(), std::to_chars(digits.begin(), digits.end(), step, key_base).ptr);
    if (run != 1) text.append(":").append(std::to_string(run));
  }
  return text;
}

bool decode_after(std::string_view text, std::vector<model::AttemptRecord::Predecessor>& after) {
  for (const char* next = text.begin(); next != text.end();) {
    model::AttemptRecord::Predecessor one{.run = 1};
    auto read = std::from_chars(next, text.end(), one.step, key_base);
    if (read.ec == std::errc() && read.ptr != text.end() && *read.ptr == ':') {
      read = std::from_chars(read.ptr + 1, text.end(), one.run);
    }
    if (read.ec != std::errc() || (read.ptr != text.end() && *read.ptr != ',')) return false;
    after.push_back(one);
    next = read.ptr == text.end() ? read.ptr : read.ptr + 1;
  }
  return true;
}

}  // namespace

std::string encode_attempt(const model::AttemptRecord& attempt) {
  json::Writer out;
  out.number("attempt", attempt.attempt);
  out.number("generation", attempt.generation);
  if (attempt.run != attempt.attempt) out.number("run", attempt.run);
  if (attempt.retries != 0) out.number("retries", attempt.retries);
  if (attempt.rerun != 0) out.number("rerun", attempt.rerun);
  out.text_if_any("definition", attempt.definition);
  out.text_if_any("after", encode_after(attempt.after));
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
  constexpr std::int64_t largest = std::numeric_limits<std::int32_t>::max();
  const std::int64_t attempt = number("attempt", 0);
  const std::int64_t run = number("run", attempt);
  const std::int64_t retries = number("retries", 0);
  if (run < 1 || run > attempt || attempt > largest || retries < 0 || retries > largest) return std::nullopt;

  model::AttemptRecord record{.attempt = static_cast<model::Attempt>(attempt),
                              .run = static_cast<model::Attempt>(run),
                              .retries = static_cast<std::uint32_t>(retries),
                              .generation = number("generation", 0),
                              .rerun = number("rerun", 0),
                              .definition = std::string(json::text(json::at(fields, "definition")))};
  if (!decode_after(json::text(json::at(fields, "after")), record.after)) return std::nullopt;
  return record;
}

}  // namespace jobflow::jobs
