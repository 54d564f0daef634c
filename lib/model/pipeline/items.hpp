// The items of a step that fans out.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/pipeline/item_keys.hpp"
#include "model/pipeline/reference.hpp"

namespace jobflow::model {

// The most items that all steps of a flow may have together.
inline constexpr std::size_t max_items = 100'000;

struct ItemValue {
  std::string name;
  std::string text;      // what $(item.NAME) stands for
  bool is_json = false;  // the text is a number, a boolean, a list or an object, and not a string
  // The text from which the item's key is made, if that is not `text`: the shortest JSON form, such as 1 for 1.0.
  std::string key_text;

  bool operator==(const ItemValue&) const = default;
};
// An item is its values, sorted by name.
using Item = std::vector<ItemValue>;

// "rate=0.1,size=small"
std::string item_label(const Item& item);
// "train[rate=0.1,size=small]"
std::string item_name(std::string_view step, const Item& item);
std::string item_json(const Item& item);

// A step's items: every combination of one entry of each axis. An item is built only when it is asked for.
class ItemList {
 public:
  using Axis = std::vector<Item>;

  // No two axes may have a name in common. An entry that stands twice in an axis counts once.
  explicit ItemList(std::vector<Axis> axes);
  explicit ItemList(std::size_t count) : keys_(ItemKeys::Count{count}) {}

  // The size is capped far above max_items, so that it cannot overflow.
  std::size_t size() const { return keys_.size(); }
  Item operator[](std::size_t position) const;
  // A key depends on the item's values and not on its position. Records hold keys, so their form must not change.
  ItemKey key(std::size_t position) const { return keys_[position]; }
  const ItemKeys& keys() const { return keys_; }
  // The digest is the same for any order of the same items. It goes into stored hashes, so it must not change.
  std::uint64_t digest() const;
  // The list in which entries that spell one number, as 3.1 and 3.10 do, count once. Null if it has no such entries.
  std::shared_ptr<const ItemList> with_spellings_merged() const;
  // A list that was made from a count has no axes.
  const std::vector<Axis>& axes() const { return axes_; }

 private:
  std::vector<Axis> axes_;
  ItemKeys keys_;
  bool has_second_spellings_ = false;
};

struct ForEach {
  std::shared_ptr<const ItemList> list;  // null if it comes from outputs
  // Reads a list that comes from the outputs of `sources`. Throws MissingOutput, or another InvalidValue.
  std::function<ItemList(const Resolve&)> read_list;
  std::vector<std::string> sources;
  std::string list_digest;  // changes when the spec gives it other items

  // The step whose items this one shares, or empty. An item's *twin* is the item with the same values in that step.
  std::string of;
  // Whether each item waits for all items of the `of` step, and not only for its twin.
  bool waits_for_all = false;
  std::uint32_t parallelism = 500;
  std::uint32_t max_failures = 0;
  std::size_t step_requirements = 0;  // how many entries at the start of `if` are the same for every item
  std::map<std::string, std::int64_t, std::less<>> reruns;  // `rerunItems`, by item_label()
};

}  // namespace jobflow::model
