#include "json/merge.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "json/exclusive_fields.hpp"

namespace jobflow::json {
namespace {

bool all_have(const Value& list, std::string_view key) {
  return std::ranges::all_of(items(list), [&](const Value& item) { return at(item, key).IsString(); });
}

std::optional<std::string_view> merge_key(const Value& base, const Value& patch) {
  if (!base.IsArray() || items(patch).empty()) return std::nullopt;
  for (const std::string_view key : {"mountPath", "name"}) {
    if (all_have(base, key) && all_have(patch, key)) return key;
  }
  return std::nullopt;
}

// The lists whose items are what a job runs.
bool holds_parts(std::string_view field) {
  return field == "tasks" || field == "replicatedJobs" || field == "containers" || field == "initContainers";
}

bool is_whole_container(const Value& container) {
  return !text(at(container, "image")).empty() && !items(at(container, "command")).empty();
}

// A task has its pod in `template`, and a replicated job has it one template further down.
bool is_whole_task(const Value& task) {
  const Value& spec = at(task, "template", "spec");
  const auto containers = items(at(at(spec, "template").IsNull() ? spec : at(spec, "template", "spec"), "containers"));
  return !containers.empty() && std::ranges::all_of(containers, is_whole_container);
}

bool are_sole_parts(const Value& base, const Value& patch) {
  return items(base).size() == 1 && items(patch).size() == 1 &&
         (text(at(base[0], "name")).empty() || text(at(patch[0], "name")).empty());
}

// Where each key first stands, so that merging is linear. The keys are copies, as growth moves the values.
using Positions = std::unordered_map<std::string, rapidjson::SizeType>;

// A value of the patch: a field, or an item of the list in that field.
struct FieldPath {
  const FieldPath* parent = nullptr;
  std::string_view field;
  std::optional<std::size_t> index;

  FieldPath item(std::size_t position) const { return {parent, field, position}; }
  std::string path() const {
    const std::string above = parent == nullptr ? "" : parent->path();
    return fmt::format("{}{}{}{}", above, above.empty() ? "" : ".", field, index ? fmt::format("[{}]", *index) : "");
  }
};

class Merger {
 public:
  explicit Merger(Allocator& allocator) : allocator_(allocator) {}

  void merge(Value& base, const Value& patch, const FieldPath& place) {
    if (patch.IsNull()) return;
    if (base.IsObject() && patch.IsObject()) {
      merge_objects(base, patch, place);
    } else if (holds_parts(place.field) && are_sole_parts(base, patch)) {
      merge(base[0], patch[0], place.item(0));
    } else if (const auto key = merge_key(base, patch)) {
      merge_lists(base, patch, *key, place);
    } else {
      if (!items(base).empty() && !items(patch).empty()) note_unmatched(place, "", false);
      base = clone(patch, allocator_);
    }
  }

  std::vector<Unmatched> take_unmatched() { return std::move(unmatched_); }

 private:
  void merge_lists(Value& base, const Value& patch, std::string_view key, const FieldPath& place) {
    Positions positions;
    for (rapidjson::SizeType index = 0; index < base.Size(); ++index) {
      positions.emplace(text(at(base[index], key)), index);
    }
    for (rapidjson::SizeType index = 0; index < patch.Size(); ++index) {
      const Value& item = patch[index];
      if (const auto [position, added] = positions.emplace(text(at(item, key)), base.Size()); added) {
        note_unmatched(place.item(index), position->first, is_whole_container(item) || is_whole_task(item));
        base.PushBack(clone(item, allocator_), allocator_);
      } else {
        merge(base[position->second], item, place.item(index));
      }
    }
  }

  void merge_objects(Value& base, const Value& patch, const FieldPath& place) {
    drop_excluded_fields(place.field, base, patch);
    Positions positions;
    rapidjson::SizeType index = 0;
    for (const auto& member : members(base)) positions.emplace(text(member.name), index++);
    for (const auto& member : members(patch)) {
      if (member.value.IsNull()) continue;
      if (const auto [position, added] = positions.emplace(text(member.name), base.MemberCount()); added) {
        base.AddMember(clone(member.name, allocator_), clone(member.value, allocator_), allocator_);
      } else {
        merge((base.MemberBegin() + position->second)->value, member.value, {&place, text(member.name)});
      }
    }
  }

  void note_unmatched(const FieldPath& place, std::string_view name, bool is_whole) {
    constexpr std::ptrdiff_t most_noted = 20;  // of those that are whole, and of the others
    if (holds_parts(place.field) && std::ranges::count(unmatched_, is_whole, &Unmatched::is_whole) < most_noted)
      unmatched_.push_back({place.path(), std::string(name), is_whole});
  }

  Allocator& allocator_;
  std::vector<Unmatched> unmatched_;
};

}  // namespace

std::string Unmatched::mistake() const {
  constexpr std::size_t max_name_bytes = 63;
  if (name.empty()) return "where there are several, each needs a name, here and in the template or job";
  return fmt::format("there is no {} to change, and a new one needs an image and a command",
                     quote(shorten(name, max_name_bytes)));
}

std::vector<Unmatched> merge(Value& base, const Value& patch, Allocator& allocator) {
  Merger merger(allocator);
  merger.merge(base, patch, {});
  return merger.take_unmatched();
}

}  // namespace jobflow::json
