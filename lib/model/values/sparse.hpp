// A value that most flows and steps leave empty, and that then takes no memory.
#pragma once

#include <memory>
#include <utility>

namespace jobflow::model {

template <class Value>
class Sparse {
 public:
  Sparse() = default;
  explicit Sparse(Value value) {
    if (value != empty()) value_ = std::make_shared<const Value>(std::move(value));
  }

  const Value& operator*() const { return value_ ? *value_ : empty(); }
  const Value* operator->() const { return &**this; }
  explicit operator bool() const { return value_ != nullptr; }
  bool operator==(const Sparse& other) const { return value_ == other.value_ || **this == *other; }

 private:
  static const Value& empty() {
    static const Value none{};
    return none;
  }

  std::shared_ptr<const Value> value_;
};

}  // namespace jobflow::model
