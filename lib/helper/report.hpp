// What the helper tells the operator. It goes in the container's termination message. A report that is too long for
// that goes in the log, and the message says how to find it there and how to tell that it is whole.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace jobflow::helper {

inline constexpr std::size_t max_value_bytes = std::size_t{256} << 10U;
// The limit on all values of one pod together.
inline constexpr std::size_t max_total_bytes = std::size_t{1} << 20U;
inline constexpr std::string_view log_line_start = "jobflow-output ";

// The value of one of the step's `outputFiles`, or why it has none.
struct FileValue {
  enum class State : std::uint8_t { Read, Missing, TooLarge, NotText };

  State state = State::Read;
  std::string text;  // the value once it is read, and else the file's path
  bool operator==(const FileValue&) const = default;
};

struct Report {
  std::map<std::string, FileValue> files;  // by the output's name
  std::string written;                     // what the command itself wrote to the termination message
  bool operator==(const Report&) const = default;
};

bool is_utf8(std::string_view text);

// An encoded report: the termination message, and the lines to print if the report does not fit there.
struct EncodedReport {
  std::string message;
  std::vector<std::string> log_lines;  // each with its line end
};

// Encodes the report. `nonce` marks its log lines, so the step's command must not be able to guess it.
EncodedReport deliver(const Report& report, std::size_t message_limit, std::string_view nonce);

// How many lines at the end of the log hold the report. 0 if the message holds it, or is no report.
std::size_t lines_in_log(std::string_view message);
// Gives nothing unless the message, together with the log if it points there, holds a whole report.
std::optional<Report> receive(std::string_view message, std::string_view log = {});

// Thrown when the helper cannot do its work. The operator shows `reason` as the reason of the attempt's failure.
struct StepProblem : std::runtime_error {
  StepProblem(std::string_view one_word, const std::string& words) : std::runtime_error(words), reason(one_word) {}

  std::string reason;
};

namespace reason {
inline constexpr std::string_view artifact_missing = "ArtifactMissing";
inline constexpr std::string_view not_writable = "ArtifactStoreNotWritable";
inline constexpr std::string_view transfer_failed = "ArtifactTransferFailed";
}  // namespace reason

std::string to_message(const StepProblem& problem);
std::optional<StepProblem> problem_in(std::string_view message);

}  // namespace jobflow::helper
