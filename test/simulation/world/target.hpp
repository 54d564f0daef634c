// What the path and query of a request ask for.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "simulation/world/store.hpp"

namespace jobflow::simulation {

struct Target {
  explicit Target(std::string_view text);

  // Empty if it is absent.
  std::string_view parameter(std::string_view key) const;
  // Whether the selectors let this object through.
  bool selects(const Object& object) const;

  std::string path;
  std::optional<Kind> kind;  // empty for any other path
  std::string name;
  std::string subresource;
  std::map<std::string, std::string, std::less<>> query;
};

}  // namespace jobflow::simulation
