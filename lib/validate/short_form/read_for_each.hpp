// Reads and checks the `forEach` of every step.
#pragma once

#include <map>
#include <optional>

#include "model/flow.hpp"
#include "validate/field.hpp"

namespace jobflow::validate {

struct FanOut {
  model::ForEach for_each;
  // A made-up item with which to check the step. It has the names that every item has, each with the value that is
  // least likely to be valid. Empty if the names are not known yet.
  std::optional<model::Item> stand_in;
};

class FanOuts {
 public:
  FanOuts() = default;
  // `check` must throw InvalidValue for a reference to something that the flow lacks.
  FanOuts(const Field& spec, model::Flow& flow, const std::function<void(const model::Reference&)>& check);

  // Null unless the step has `forEach`.
  const FanOut* find(std::string_view step) const;
  // Whether a chain of `forEach.of` leads from `step` to `other`, so that each item of `step` has a twin there.
  bool has_twin(std::string_view step, std::string_view other) const;

 private:
  void read_list(const Field& field, model::Flow& flow, const std::function<void(const model::Reference&)>& check,
                 FanOut& fan_out);
  void share_list(const Field& field, FanOut& twin) const;

  std::map<std::string, FanOut, std::less<>> steps_;
  std::size_t referred_bytes_ = 0;
  std::size_t known_items_ = 0;  // in the lists read so far, less those that come from outputs
};

}  // namespace jobflow::validate
