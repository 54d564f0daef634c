#include "model/pipeline/items.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"

namespace jobflow::model {
namespace {

// A sum, so that the hash of a combination is that of its parts.
std::uint64_t hash_of(const Item& item) {
  std::uint64_t sum = 0;
  for (const ItemValue& value : item)
    sum += hash_item_value(value.name, value.key_text.empty() ? value.text : value.key_text);
  return sum;
}

// 3.1 and 3.10 have the same shortest form, and are two items. Of such entries, the first in byte order keeps the key.
// Returns whether there were any.
bool tell_spellings_apart(ItemList::Axis& axis) {
  const auto is_as_written = [](const ItemValue& value) { return value.key_text.empty(); };
  if (std::ranges::all_of(std::views::join(axis), is_as_written)) return false;
  std::unordered_map<std::uint64_t, std::string> first_labels;
  for (const Item& entry : axis) {
    const std::string label = item_label(entry);
    std::string& first = first_labels.try_emplace(hash_of(entry), label).first->second;
    first = std::min(first, label);
  }
  bool has_any = false;
  for (Item& entry : axis) {
    if (first_labels.at(hash_of(entry)) == item_label(entry)) continue;
    for (ItemValue& value : entry) value.key_text = quote(value.text);
    has_any = true;
  }
  return has_any;
}

Item counted_item(std::size_t position) {
  return {{"index", std::to_string(position), true}};
}

}  // namespace

std::string item_label(const Item& item) {
  std::string label;
  for (const ItemValue& value : item) label.append(label.empty() ? "" : ",").append(value.name + "=" + value.text);
  return label;
}

std::string item_name(std::string_view step, const Item& item) {
  return fmt::format("{}[{}]", step, item_label(item));
}

std::string item_json(const Item& item) {
  std::string members;
  for (const ItemValue& value : item) {
    members += fmt::format("{}{}:{}", members.empty() ? "" : ",", quote(value.name),
                           value.is_json ? value.text : quote(value.text));
  }
  return "{" + members + "}";
}

ItemList::ItemList(std::vector<Axis> axes) {
  ItemKeys::Matrix matrix;
  for (Axis& given : axes) {
    Axis& axis = axes_.emplace_back();
    std::vector<std::uint64_t>& hashes = matrix.axes.emplace_back();
    std::unordered_set<std::uint64_t> seen;
    for (Item& entry : given) std::ranges::sort(entry, {}, &ItemValue::name);
    if (tell_spellings_apart(given)) has_second_spellings_ = true;
    for (Item& entry : given) {
      const std::uint64_t hash = hash_of(entry);
      if (!seen.insert(hash).second) continue;
      axis.push_back(std::move(entry));
      hashes.push_back(hash);
    }
  }
  keys_ = ItemKeys(std::move(matrix));
}

std::shared_ptr<const ItemList> ItemList::with_spellings_merged() const {
  if (!has_second_spellings_) return nullptr;
  std::vector<Axis> axes = axes_;
  for (Axis& axis : axes)
    std::erase_if(axis, [](const Item& entry) { return entry.front().key_text == quote(entry.front().text); });
  return std::make_shared<const ItemList>(std::move(axes));
}

Item ItemList::operator[](std::size_t position) const {
  if (axes_.empty()) return counted_item(position);
  Item item;
  for (std::size_t axis = axes_.size(); axis-- > 0; position /= axes_[axis].size()) {
    const Item& entry = axes_[axis][position % axes_[axis].size()];
    item.insert(item.end(), entry.begin(), entry.end());
  }
  std::ranges::sort(item, {}, &ItemValue::name);
  return item;
}

std::uint64_t ItemList::digest() const {
  std::uint64_t sum = 0;
  for (std::size_t position = 0; position < size(); ++position) sum += key(position);
  return sum;
}

}  // namespace jobflow::model
