// Builds a JSON patch of a flow that fails if the flow's spec has changed since it was read.
#pragma once

#include <string>
#include <string_view>

#include "json/json.hpp"

namespace jobflow::cli {

class SpecPatch {
 public:
  explicit SpecPatch(const json::Value& flow);

  json::Editor add(std::string_view operation, std::string_view path);
  // Adds the operations that turn the spec `before` into `after`. They hold no value that is the same in both. Steps,
  // and the items of other lists that have names, are known by their names wherever they stand.
  void add_changes(const json::Value& before, const json::Value& after);
  std::string text() const;

 private:
  json::Document holder_;
};

}  // namespace jobflow::cli
