#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "json/hash.hpp"
#include "store/record_fields.hpp"
#include "store/status_codec.hpp"
#include "store/volcano/additions.hpp"
#include "store/volcano/volcano_fields.hpp"

namespace jobflow::store {
namespace {

constexpr std::size_t max_steps_in_full = 300;
constexpr std::size_t max_steps_in_brief = 1500;
// For the write mark, and for the entry that the server adds to managedFields.
constexpr std::size_t slack_bytes = 2000;

void write_conditions(json::Writer& out, const model::Status& status) {
  out.list("conditions", [&] {
    for (const model::Condition& condition : status.conditions) {
      out.object_item([&] {
        out.text("type", condition.type);
        out.text("status", condition.holds ? "True" : "False");
        out.text("reason", condition.note.reason);
        out.text("message", condition.note.message);
        out.number("observedGeneration", status.observed_generation);
        write_time(out, "lastTransitionTime", condition.since);
      });
    }
  });
}

void write_summary(json::Writer& out, const model::Record& record, const model::Status& status,
                   bool conditions_in_state) {
  const auto done = std::ranges::count_if(std::span(record.steps).first(record.present), &model::StepRecord::done);
  out.number("observedGeneration", status.observed_generation);
  out.object("state", [&] {
    out.text("phase", model::to_string(record.phase));
    if (conditions_in_state) write_conditions(out, status);
  });
  out.text("progress", fmt::format("{}/{}", done, record.present));
  write_time(out, "startTime", record.start_time);
  write_time(out, "completionTime", record.completion_time);
  if (!conditions_in_state) write_conditions(out, status);
}

// The server's JSON spends more bytes than ours on characters that are special in HTML.
std::size_t bytes_when_stored(std::string_view text) {
  return text.size() +
         5 * std::ranges::count_if(text, [](char each) { return each == '<' || each == '>' || each == '&'; });
}

template <class Write>
std::string shed_until_it_fits(Detail detail, std::size_t room, const Write& write) {
  for (;; detail = static_cast<Detail>(static_cast<int>(detail) + 1)) {
    json::Writer out;
    write(out, detail);
    std::string text = out.finish();
    if (detail == Detail::Bare || bytes_when_stored(text) + slack_bytes <= room) return text;
  }
}

}  // namespace

EncodedStatus encode_status(const model::Flow& flow, const model::Record& record, const model::Status& status,
                            std::span<const model::Job* const> jobs, Dialect dialect) {
  Detail most = record.present <= max_steps_in_brief ? Detail::Brief : Detail::Lean;
  if (record.present <= max_steps_in_full) most = Detail::Full;
  const std::size_t room = model::record_room(flow, false);
  if (dialect != Dialect::Stock) {
    return {shed_until_it_fits(most, room, [&](json::Writer& out, Detail detail) {
      write_summary(out, record, status, dialect == Dialect::BesideVolcano);
      out.flag(uses_additions_field, uses_additions(flow.spec));
      write_volcano_fields(out, record, jobs, detail, dialect == Dialect::BesideVolcano);
      write_record(out, flow.meta.name, "", record, status.steps, detail);
    })};
  }
  EncodedStatus encoded;
  // An annotation is copied along with a manifest, so it names its flow.
  encoded.annotation = shed_until_it_fits(most, model::record_room(flow, true), [&](json::Writer& out, Detail detail) {
    write_summary(out, record, status, false);
    write_record(out, flow.meta.name, flow.meta.uid, record, status.steps, detail);
  });
  const std::size_t left = room - std::min(room, 2 * encoded.annotation.size());
  encoded.status = shed_until_it_fits(most, left, [&](json::Writer& out, Detail detail) {
    out.object("state", [&] { out.text("phase", model::to_string(record.phase)); });
    write_volcano_fields(out, record, jobs, detail, true);
  });
  return encoded;
}

std::string with_write_mark(std::string encoded, const WriteMark& mark) {
  constexpr std::size_t closing_braces = 2;
  const std::string text = quote(fmt::format("{}-{}", mark.writer, mark.sequence));
  return std::move(encoded.insert(encoded.size() - closing_braces, R"(,"write":)" + text));
}

std::uint64_t content_fingerprint(const json::Value& encoded) {
  std::uint64_t sum = 0;
  const auto add = [&](const json::Value::Member& field) {
    sum += (json::fingerprint(field.name) | 1U) * json::fingerprint(field.value);
  };
  for (const auto& field : json::members(encoded)) {
    if (json::text(field.name) != "record") add(field);
  }
  for (const auto& field : json::members(json::at(encoded, "record"))) {
    if (json::text(field.name) != "write") add(field);
  }
  return sum;
}

}  // namespace jobflow::store
