// Builds a container's variable or argument, in which the kubelet will turn `$$` into `$` and expand `$(NAME)`.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace jobflow::model {

// Keeps apart what the flow's author wrote, which the kubelet may expand, and values, which it must not.
class KubeletText {
 public:
  void add_written(std::string_view text) { text_ += text; }
  void add_value(std::string_view value);

  std::string unescaped() && { return std::move(text_); }
  // The text to hand to the kubelet, so that the container gets each value exactly.
  std::string escaped() const;

 private:
  bool is_from_value(std::size_t position) const;
  std::size_t find_written_bracket(std::size_t from) const;

  std::string text_;
  std::vector<std::size_t> signs_in_values_;  // where a value has a `$` or a `)`, in rising order
};

}  // namespace jobflow::model
