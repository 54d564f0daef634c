// Random choices that are the same on every platform, which the standard's distributions are not.
#pragma once

#include <chrono>
#include <cstddef>
#include <initializer_list>
#include <iterator>

#include "base/loop.hpp"

namespace jobflow::simulation {

class Dice {
 public:
  explicit Dice(Loop& loop) : loop_(loop) {}

  std::size_t below(std::size_t bound) { return loop_.random() % bound; }
  int between(int least, int most) { return least + static_cast<int>(below(most - least + 1)); }
  bool percent(int chance) { return between(0, 99) < chance; }
  Duration up_to(Duration longest) { return Duration(below(longest.count() + 1)); }
  // Mostly far shorter than `longest`, since races lie close together.
  Duration rarely_up_to(Duration longest) { return up_to(longest / (1 << below(8))); }

  template <class Item>
  Item one_of(std::initializer_list<Item> items) {
    return std::data(items)[below(items.size())];
  }
  template <class Items>
  auto& pick(Items& items) {
    return *std::next(std::begin(items), static_cast<std::ptrdiff_t>(below(std::size(items))));
  }

 private:
  Loop& loop_;
};

}  // namespace jobflow::simulation
