// Something that is wrong with a file or with an object in it.
#pragma once

#include <string>
#include <vector>

#include "cli/render/terminal/style.hpp"
#include "json/json.hpp"

namespace jobflow::cli {

struct Problem {
  std::string file;
  int line = 0;        // from 1; 0 for the file as a whole
  std::string object;  // "JobFlow training", or empty
  std::string field;   // spec.flows[2].name, or empty
  std::string message;

  bool operator==(const Problem&) const = default;
};

using Problems = std::vector<Problem>;

// Renders a line for each problem, which starts with `file:line:` as editors expect.
std::string render_problems(const Problems& problems, const Style& style);
// Returns the problem as one line for Console::warn().
std::string as_warning(const Problem& problem);
// Adds the problems to the object, as a list under `key`.
void write_problems(const Problems& problems, json::Editor& object, std::string_view key = "errors");

}  // namespace jobflow::cli
