// Tells the folders that a store of artifacts makes from any other path below its root.
#pragma once

#include <algorithm>
#include <string_view>

namespace jobflow::store {

// Whether the path has the form of a flow's folder, or of an attempt's. No other path is ever handed to the Job that
// deletes artifacts.
inline bool is_own_folder(std::string_view path) {
  return !path.empty() && path.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-./") == std::string_view::npos &&
         std::ranges::count(path, '/') <= 1 && path.find_first_of("./") != 0 && !path.ends_with('/') &&
         path.find("/.") == std::string_view::npos;
}

}  // namespace jobflow::store
