// Cuts a reply that arrives in arbitrary pieces into its JSON objects, holding only one at a time.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace jobflow::kube {

// This is far above what etcd stores. The splitters throw json::ParseError for a larger object.
inline constexpr std::size_t max_object_size = std::size_t{32} << 20U;

// Splits the body of a watch, which has one event on each line.
class LineSplitter {
 public:
  // Takes text from the front of `input`. Returns the line that it completes, or null once `input` is used up. The
  // line ends in a NUL, may be overwritten, and lasts until the next call.
  char* next(std::string_view& input);

 private:
  std::string line_;
  bool whole_ = false;
};

// Splits the body of a list into the objects of its `items`.
class ListSplitter {
 public:
  // Like LineSplitter::next, for the next item.
  char* next(std::string_view& input);
  // The list so far, without its items.
  const std::string& envelope() const { return envelope_; }

 private:
  bool read_item(std::string_view& input);
  void read_envelope(char letter);
  void track(char letter);

  std::string envelope_;
  std::string item_;
  bool whole_ = false;
  int depth_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
  bool in_items_ = false;
};

}  // namespace jobflow::kube
