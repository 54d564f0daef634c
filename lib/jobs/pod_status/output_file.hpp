// Parses what one container wrote to $JOBFLOW_OUTPUTS.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace jobflow::jobs {

struct WrittenOutput {
  std::string text;
  std::string flaw;  // why the text may not be what the step meant, or empty

  bool operator==(const WrittenOutput&) const = default;
};

struct OutputFile {
  std::map<std::string, WrittenOutput> outputs;
  std::string json_error;  // set if the file starts like a JSON object but does not parse
};

// Reads the outputs `names` from one JSON object, or from name=value lines. The last value of a name counts.
OutputFile parse_output_file(std::string_view content, std::span<const std::string> names);

}  // namespace jobflow::jobs
