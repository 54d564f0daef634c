// A text that most flows and steps leave empty, and that then takes the room of a pointer.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace jobflow::model {

class SparseText {
 public:
  SparseText() = default;
  SparseText(std::string text) : text_(text.empty() ? nullptr : std::make_unique<const std::string>(std::move(text))) {}
  SparseText(std::string_view text) : SparseText(std::string(text)) {}
  SparseText(const char* text) : SparseText(std::string(text)) {}
  SparseText(const SparseText& other) : SparseText(*other) {}
  SparseText(SparseText&&) noexcept = default;
  SparseText& operator=(SparseText other) noexcept {
    text_ = std::move(other.text_);
    return *this;
  }

  const std::string& operator*() const {
    static const std::string none;
    return text_ ? *text_ : none;
  }
  const std::string* operator->() const { return &**this; }
  operator const std::string&() const { return **this; }
  operator std::string_view() const { return **this; }
  bool empty() const { return text_ == nullptr; }

  bool operator==(const SparseText& other) const { return **this == *other; }
  bool operator==(const std::string& other) const { return **this == other; }
  bool operator==(std::string_view other) const { return **this == other; }
  bool operator==(const char* other) const { return **this == other; }

 private:
  std::unique_ptr<const std::string> text_;
};

}  // namespace jobflow::model
