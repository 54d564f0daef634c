// A string that is usually empty or equal to many others. Equal strings mostly share storage, to save memory.
#pragma once

#include <string>
#include <string_view>

#include "model/pipeline/sparse.hpp"

namespace jobflow::model {

class SparseText {
 public:
  SparseText() = default;
  SparseText(const std::string& text) : SparseText(std::string_view(text)) {}
  SparseText(std::string_view text);
  SparseText(const char* text) : SparseText(std::string_view(text)) {}

  const std::string& operator*() const { return *text_; }
  const std::string* operator->() const { return &*text_; }
  operator const std::string&() const { return *text_; }
  operator std::string_view() const { return *text_; }
  bool empty() const { return !text_; }

  bool operator==(const SparseText& other) const = default;
  bool operator==(const std::string& other) const { return *text_ == other; }
  bool operator==(std::string_view other) const { return *text_ == other; }
  bool operator==(const char* other) const { return *text_ == other; }

 private:
  Sparse<std::string> text_;
};

}  // namespace jobflow::model
