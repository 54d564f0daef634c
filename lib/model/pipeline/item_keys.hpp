// The keys that tell a step's items apart. They are a stored format.
#pragma once

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "model/run.hpp"

namespace jobflow::model {

// What one value adds to the hash of its item. The hash of an item is the sum of these, so it ignores their order.
std::uint64_t hash_item_value(std::string_view name, std::string_view text);

// The keys of a list's items, in order. For a count or a matrix they are computed on demand, which saves much room.
class ItemKeys {
 public:
  using Numbers = std::vector<std::uint64_t>;

  // The items {index: 0}, {index: 1} and so on.
  struct Count {
    std::size_t items;
    bool operator==(const Count&) const = default;
  };
  // Every combination of one entry of each axis. An axis holds the hashes of its entries.
  struct Matrix {
    std::vector<Numbers> axes;
    bool operator==(const Matrix&) const = default;
  };
  struct Listed {
    Numbers keys;
    bool operator==(const Listed&) const = default;
  };
  using Form = std::variant<Count, Matrix, Listed>;

  ItemKeys() = default;
  explicit ItemKeys(Form form);

  // The size is capped far above any limit, so that a huge matrix cannot overflow it.
  std::size_t size() const { return size_; }
  ItemKey operator[](std::size_t position) const;
  const Form& form() const { return form_; }

  bool operator==(const ItemKeys&) const = default;

 private:
  Form form_;
  std::size_t size_ = 0;
};

}  // namespace jobflow::model
