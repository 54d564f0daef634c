#include "cli/past/revisions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "store/edit_entry.hpp"

namespace jobflow::cli {
namespace {

using json::at;

void take_field(json::Editor to, const json::Value& from, std::string_view field) {
  if (const json::Value& value = at(from, field); value.IsNull()) {
    to.erase(field);
  } else {
    to.copy(field, value);
  }
}

}  // namespace

std::vector<Revision> revisions_of(const json::Value& flow, const std::vector<store::HistoryEntry>& entries) {
  const store::HistoryEntry present = store::edit_of(flow);
  const auto& latest = std::get<store::EditHistory>(present.content);
  std::map<std::int64_t, Revision> known{{latest.generation, {latest, present.time}}};
  for (const store::HistoryEntry& entry : entries) {
    const auto* edit = std::get_if<store::EditHistory>(&entry.content);
    if (edit != nullptr && entry.flow_uid == present.flow_uid && edit->generation <= latest.generation)
      known[edit->generation] = {*edit, entry.time};
  }
  known[latest.generation].spec = latest.spec;

  std::vector<Revision> revisions;
  json::Document last_spec;
  for (auto& [number, revision] : known) {
    revision.unseen_before = number - 1 - (revisions.empty() ? 0 : revisions.back().generation);
    if (!revision.spec.empty()) {
      json::Document spec = json::parse(revision.spec);
      revision.params = changed_params(last_spec, spec);
      last_spec = std::move(spec);
    }
    revisions.push_back(std::move(revision));
  }
  return revisions;
}

const Revision& find_revision(const std::vector<Revision>& revisions, std::int64_t number) {
  const auto found = std::ranges::find(revisions, number, &Revision::generation);
  if (found == revisions.end()) throw std::runtime_error(fmt::format("the history has no revision {}", number));
  if (found->spec.empty())
    throw std::runtime_error(fmt::format("the spec of revision {} was too large to keep", number));
  return *found;
}

json::Document with_controls_of(const json::Value& present, const json::Value& spec) {
  json::Document result = json::clone(spec);
  for (const std::string_view field : {"stop", "suspend"}) take_field(json::Editor(result), present, field);
  std::map<std::string_view, const json::Value*> steps;
  for (const json::Value& step : json::items(at(present, "flows"))) steps[json::text(at(step, "name"))] = &step;
  json::Value* list = json::find(result, "flows");
  for (json::Value& step : list != nullptr ? json::items(*list) : std::span<json::Value>()) {
    const auto found = steps.find(json::text(at(step, "name")));
    if (found == steps.end()) continue;
    json::Editor fields(step, result.GetAllocator());
    for (const std::string_view field : {"rerun", "retry"}) take_field(fields, *found->second, field);
    if (at(step, "forEach").IsObject())
      take_field(fields.object("forEach"), at(*found->second, "forEach"), "rerunItems");
  }
  return result;
}

const Revision& previous_revision(const std::vector<Revision>& revisions) {
  const json::Document present = json::parse(find_revision(revisions, revisions.back().generation).spec);
  for (std::size_t index = revisions.size(); index-- > 0;) {
    const Revision& revision = find_revision(revisions, revisions[index].generation);
    const bool was_followed = !revision.summary.starts_with("refused: ");
    if (was_followed && with_controls_of(present, json::parse(revision.spec)) != present) return revision;
    if (revision.unseen_before == 0) continue;
    throw std::runtime_error(fmt::format("the history lacks revision {}{}", revision.generation - 1,
                                         index == 0
                                             ? " and all before it"
                                             : fmt::format("; --to-revision={} goes back to the last one before that",
                                                           revisions[index - 1].generation)));
  }
  throw std::runtime_error("the flow has had no other spec");
}

}  // namespace jobflow::cli
