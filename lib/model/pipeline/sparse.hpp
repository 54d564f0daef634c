// Holds a value that most flows and steps leave empty, at the cost of one pointer when it is. Copies share the value.
#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include <utility>

namespace jobflow::model {

template <class Value>
class Sparse {
 public:
  Sparse() = default;
  explicit Sparse(Value value) {
    if (value != empty()) shared_ = new Shared(std::move(value));
  }

  const Value& operator*() const { return shared_ ? shared_->value : empty(); }
  const Value* operator->() const { return &**this; }
  bool has_value() const { return shared_ != nullptr; }
  explicit operator bool() const { return has_value(); }
  bool operator==(const Sparse& other) const { return shared_ == other.shared_ || **this == *other; }

 private:
  struct Shared : boost::intrusive_ref_counter<Shared> {
    explicit Shared(Value held) : value(std::move(held)) {}
    const Value value;
  };

  static const Value& empty() {
    static const Value none{};
    return none;
  }

  boost::intrusive_ptr<const Shared> shared_;
};

}  // namespace jobflow::model
