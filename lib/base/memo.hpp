// A cache of fixed size for values that are computed from short texts, so that equal texts can share one value.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

namespace jobflow {

template <class Value>
class Memo {
 public:
  // What `make` returns must depend on the text alone, and be Value() for an empty one.
  template <class Make>
  Value get(std::string_view text, const Make& make) {
    if (text.size() > max_text_bytes) return make();
    Entry& entry = entries_[std::hash<std::string_view>()(text) % entries_.size()];
    if (entry.text != text) entry = {std::string(text), make()};
    return entry.value;
  }

 private:
  static constexpr std::size_t max_text_bytes = 256;

  struct Entry {
    std::string text;
    Value value;
  };
  std::array<Entry, 256> entries_;
};

}  // namespace jobflow
