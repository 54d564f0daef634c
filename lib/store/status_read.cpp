#include <fmt/format.h>

#include <charconv>

#include "model/names.hpp"
#include "store/record_fields.hpp"
#include "store/status_codec.hpp"
#include "store/volcano/volcano_fields.hpp"

namespace jobflow::store {
namespace {

using json::at;

WriteMark mark_of(const json::Value& holder) {
  const std::string_view text = json::text(at(holder, "record", "write"));
  const std::size_t dash = text.rfind('-');
  if (dash == std::string_view::npos) return {};
  std::uint32_t sequence = 0;
  std::from_chars(text.begin() + dash + 1, text.end(), sequence);
  return {std::string(text.substr(0, dash)), sequence};
}

// The status or the annotation, whichever was written last; null if neither holds a record of this flow.
const json::Value* find_holder(const json::Value& flow, json::Document& annotation) {
  const json::Value& status = at(flow, "status");
  const json::Value* holder = at(status, "record").IsObject() ? &status : nullptr;
  const std::string_view text = json::text(at(flow, "metadata", "annotations", model::key::record));
  if (text.empty()) return holder;
  try {
    annotation = json::parse(text);
  } catch (const json::ParseError& error) {
    if (holder != nullptr) return holder;
    throw UnreadableRecord(fmt::format("the annotation {} holds {}", model::key::record, error.what()));
  }
  if (json::text(at(annotation, "record", "uid")) != json::text(at(flow, "metadata", "uid"))) return holder;
  return holder != nullptr && mark_of(status).sequence >= mark_of(annotation).sequence ? holder : &annotation;
}

std::vector<model::Condition> read_conditions(const json::Value& holder) {
  const json::Value& list = at(holder, "conditions");
  std::vector<model::Condition> conditions;
  for (const json::Value& each : json::items(list.IsArray() ? list : at(holder, "state", "conditions"))) {
    conditions.push_back({std::string(json::text(at(each, "type"))),
                          json::text(at(each, "status")) == "True",
                          {std::string(json::text(at(each, "reason"))), std::string(json::text(at(each, "message")))},
                          read_time(at(each, "lastTransitionTime")).value_or(model::Time())});
  }
  return conditions;
}

}  // namespace

StoredStatus read_status(const json::Value& flow) {
  StoredStatus stored{.volcano = read_volcano_fields(at(flow, "status"))};
  json::Document annotation;
  const json::Value* holder = find_holder(flow, annotation);
  if (holder == nullptr) return stored;

  model::Record record = read_record(*holder, json::text(at(flow, "metadata", "name")), stored.status.steps);
  record.phase = read_phase(*holder);
  record.start_time = read_time(at(*holder, "startTime"));
  record.completion_time = read_time(at(*holder, "completionTime"));
  read_histories(at(flow, "status"), record);
  stored.record = std::move(record);
  stored.status.observed_generation = json::integer(at(*holder, "observedGeneration")).value_or(0);
  stored.status.conditions = read_conditions(*holder);
  return stored;
}

std::optional<WriteMark> read_write_mark(const json::Value& flow) {
  json::Document annotation;
  const json::Value* holder = find_holder(flow, annotation);
  return holder == nullptr ? std::nullopt : std::optional(mark_of(*holder));
}

}  // namespace jobflow::store
