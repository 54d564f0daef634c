#include "kube/watch/splitter.hpp"

#include "json/json.hpp"

namespace jobflow::kube {
namespace {

constexpr int items_depth = 2;

void append(std::string& buffer, std::string_view text) {
  if (buffer.size() + text.size() > max_object_size) throw json::ParseError("an object is larger than 32 MiB");
  buffer += text;
}

// A buffer of ordinary size is used again; one large object does not pin its memory for good.
void recycle(std::string& buffer) {
  constexpr std::size_t kept_capacity = std::size_t{64} << 10U;
  buffer.clear();
  if (buffer.capacity() > kept_capacity) buffer.shrink_to_fit();
}

}  // namespace

char* LineSplitter::next(std::string_view& input) {
  if (whole_) recycle(line_);
  whole_ = false;
  while (!whole_ && !input.empty()) {
    const std::size_t end = input.find('\n');
    append(line_, input.substr(0, end));
    input.remove_prefix(end == std::string_view::npos ? input.size() : end + 1);
    whole_ = end != std::string_view::npos && !line_.empty();
  }
  return whole_ ? line_.data() : nullptr;
}

char* ListSplitter::next(std::string_view& input) {
  if (whole_) recycle(item_);
  whole_ = false;
  while (!whole_ && !input.empty()) {
    if (!item_.empty() || (in_items_ && input.front() == '{')) {
      whole_ = read_item(input);
    } else {
      read_envelope(input.front());
      input.remove_prefix(1);
    }
  }
  return whole_ ? item_.data() : nullptr;
}

bool ListSplitter::read_item(std::string_view& input) {
  std::size_t used = 0;
  do {
    track(input[used++]);
  } while (depth_ > items_depth && used < input.size());
  append(item_, input.substr(0, used));
  input.remove_prefix(used);
  return depth_ == items_depth;
}

void ListSplitter::read_envelope(char letter) {
  const bool blank = letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
  if (!in_string_ && (blank || (in_items_ && letter == ','))) return;
  if (in_items_ && letter != ']') throw json::ParseError("an item of a list is not an object");
  in_items_ = letter == '[' && depth_ == 1 && !in_string_ &&
              (envelope_.ends_with(R"(,"items":)") || envelope_.ends_with(R"({"items":)"));
  track(letter);
  append(envelope_, {&letter, 1});
}

inline void ListSplitter::track(char letter) {
  if (escaped_) {
    escaped_ = false;
  } else if (letter == '"') {
    in_string_ = !in_string_;
  } else if (in_string_) {
    escaped_ = letter == '\\';
  } else if (letter == '{' || letter == '[') {
    ++depth_;
  } else if (letter == '}' || letter == ']') {
    --depth_;
  }
}

}  // namespace jobflow::kube
