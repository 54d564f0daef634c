#include "store/edit_entry.hpp"

#include <algorithm>

#include "store/fields.hpp"

namespace jobflow::store {
namespace {

using json::at;

struct Author {
  std::string manager;
  model::Time time;
};

model::Time time_of(const json::Value& manager) {
  return read_time(at(manager, "time")).value_or(model::Time());
}

const json::Value& spec_fields_of(const json::Value& manager) {
  return at(manager, "fieldsV1", "f:spec");
}

// The server notes whole seconds, so of two managers that wrote in the same one, neither is named.
std::optional<Author> last_writer(const json::Value& flow, const std::function<bool(const json::Value&)>& counts) {
  std::optional<Author> last;
  for (const json::Value& manager : json::items(at(flow, "metadata", "managedFields"))) {
    if (spec_fields_of(manager).IsNull() || !counts(manager)) continue;
    Author author{text_at(manager, "manager"), time_of(manager)};
    if (!last || author.time > last->time) {
      last = std::move(author);
    } else if (author.time == last->time && author.manager != last->manager) {
      last->manager.clear();
    }
  }
  return last;
}

// `owned` is the part of a manager's fieldsV1 for this value. It names an object's fields as "f:NAME", and has "." for
// the object itself. It is empty where the manager owns an object and none of its fields.
bool owns_a_change(const json::Value& owned, const json::Value& before, const json::Value& after) {
  if (!after.IsObject()) return before != after;
  if (json::members(owned).empty()) return !before.IsObject();
  return std::ranges::any_of(json::members(owned), [&](const json::Value::Member& field) {
    const std::string_view key = json::text(field.name);
    if (!key.starts_with("f:")) return !before.IsObject();
    return owns_a_change(field.value, at(before, key.substr(2)), at(after, key.substr(2)));
  });
}

HistoryEntry entry_by(const json::Value& flow, Author author) {
  const json::Value& metadata = at(flow, "metadata");
  const json::Value& spec = at(flow, "spec");
  const model::Time created = read_time(at(metadata, "creationTimestamp")).value_or(model::Time());
  return {text_at(metadata, "name"), text_at(metadata, "uid"), text_at(metadata, "uid"), std::max(author.time, created),
          EditHistory{.generation = json::integer(at(metadata, "generation")).value_or(0),
                      .manager = std::move(author.manager),
                      .spec = json::too_deep(spec) ? "" : json::dump(spec)}};
}

}  // namespace

HistoryEntry edit_of(const json::Value& flow) {
  return entry_by(flow, last_writer(flow, [](const json::Value&) { return true; }).value_or(Author()));
}

HistoryEntry edit_of(const json::Value& flow, const HistoryEntry& before, model::Time now) {
  const json::Value& spec = at(flow, "spec");
  const std::string& earlier_text = std::get<EditHistory>(before.content).spec;
  if (earlier_text.empty() || json::too_deep(spec)) return edit_of(flow);

  // Whoever changes a field becomes its only owner.
  const json::Document earlier = json::parse(earlier_text);
  std::optional<Author> author = last_writer(
      flow, [&](const json::Value& manager) { return owns_a_change(spec_fields_of(manager), earlier, spec); });
  // A field that was removed has no owner. Only a server-side apply renews its manager's time for that.
  const auto has_just_applied = [&](const json::Value& manager) {
    constexpr std::chrono::minutes longest_lag(1);
    return json::text(at(manager, "operation")) == "Apply" &&
           time_of(manager) > std::max(before.time, now - longest_lag);
  };
  if (!author) author = last_writer(flow, has_just_applied);
  return entry_by(flow, author.value_or(Author{.time = std::chrono::floor<std::chrono::seconds>(now)}));
}

}  // namespace jobflow::store
