#include "helper/step_command.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "helper/report.hpp"
#include "helper/system/file.hpp"
#include "helper/system/process.hpp"
#include "helper/transfer/tree.hpp"

namespace jobflow::helper {
namespace {

namespace fs = std::filesystem;
using State = FileValue::State;

constexpr std::string_view standard_output = "/dev/stdout";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
// A little past the limit, since a mark at the start and a line end do not count.
constexpr std::size_t most_read = max_value_bytes + 8;

// Files in the signal folder. The helper holds a lock on the first for as long as it lives, which even SIGKILL ends.
constexpr std::string_view running_name = "running";
constexpr std::string_view started_name = "started";
constexpr std::string_view succeeded_name = "succeeded";

std::string signal_path(const Instructions& instructions, std::string_view name) {
  return fs::path(instructions.signal_folder) / name;
}

// A pipe or a device could block for ever, so only a plain file counts.
std::optional<std::string> read_plain_file(const std::string& path) try {
  return fs::is_regular_file(path) ? std::optional(File(path, O_RDONLY).read(most_read)) : std::nullopt;
} catch (const std::system_error&) {
  return std::nullopt;
}

FileValue value_of(const std::string& path, std::optional<std::string> content, std::size_t room) {
  if (!content) return {State::Missing, path};
  if (content->starts_with(byte_order_mark)) content->erase(0, byte_order_mark.size());
  if (content->ends_with('\n')) content->erase(content->size() - (content->ends_with("\r\n") ? 2 : 1));
  if (content->size() > std::min(max_value_bytes, room)) return {State::TooLarge, path};
  return is_utf8(*content) ? FileValue{State::Read, std::move(*content)} : FileValue{State::NotText, path};
}

// The log has the two outputs in the order in which the runtime reads them, and the report has to come last.
void let_log_take_errors() {
  constexpr int most_milliseconds = 500;
  int waiting = 0;
  for (int waited = 0; waited < most_milliseconds && ioctl(STDERR_FILENO, FIONREAD, &waiting) == 0 && waiting > 0;
       ++waited)
    poll(nullptr, 0, 1);
}

void report_outputs(const Instructions& instructions, const std::string& printed) {
  Report report;
  if (std::string written = read_plain_file(instructions.message_path).value_or("");
      written.size() <= max_value_bytes && is_utf8(written))
    report.written = std::move(written);
  std::size_t room = max_total_bytes - report.written.size();
  for (const auto& [name, path] : instructions.outputs) {
    const FileValue& value = report.files[name] =
        value_of(path, path == standard_output ? printed : read_plain_file(path), room);
    if (value.state == State::Read) room -= value.text.size();
  }

  const EncodedReport delivery = deliver(report, std::stoul(instructions.message_limit), random_word());
  write_file(instructions.message_path, delivery.message);
  if (delivery.log_lines.empty()) return;
  let_log_take_errors();
  write_all(STDOUT_FILENO, "\n");
  for (const std::string& line : delivery.log_lines) write_all(STDOUT_FILENO, line);
}

// The command's own error may well not say that.
void report_full_volume(const Instructions& instructions) {
  constexpr std::uintmax_t next_to_nothing = std::uintmax_t{64} << 10U;
  for (const Transfer& artifact : instructions.artifacts) {
    std::error_code unknown;
    if (fs::space(artifact.folder, unknown).available > next_to_nothing) continue;
    write_file(instructions.message_path,
               to_message({reason::not_writable, "The volume that holds " + artifact.folder + " is full"}));
  }
}

}  // namespace

int run_step_command(const Instructions& instructions) {
  std::optional<File> running;
  if (!instructions.artifacts.empty()) {
    running.emplace(signal_path(instructions, running_name), O_RDWR | O_CREAT);
    flock(running->descriptor(), LOCK_EX);
    const bool is_restart = fs::exists(signal_path(instructions, started_name));
    write_file(signal_path(instructions, started_name), "");
    for (const Transfer& artifact : instructions.artifacts) {
      if (is_restart && instructions.sole_pod) empty_folder(artifact.folder);
    }
  }

  std::string printed;
  OutputTap listener;
  if (std::ranges::count(instructions.outputs, standard_output, &OutputPath::path) > 0) {
    listener = {STDOUT_FILENO, [&](std::string_view text) {
                  printed += text.substr(0, most_read - printed.size());
                  write_all(STDOUT_FILENO, text);
                }};
  }
  const int exit_code = run_process(instructions.command, listener);
  end_other_processes();

  for (const Transfer& artifact : instructions.artifacts) open_to_all(artifact.folder);
  if (exit_code != 0) {
    report_full_volume(instructions);
    return exit_code;
  }
  if (!instructions.outputs.empty()) report_outputs(instructions, printed);
  if (running) write_file(signal_path(instructions, succeeded_name), "");
  return 0;
}

bool has_step_command_succeeded(const Instructions& instructions) {
  return !instructions.signal_folder.empty() && fs::exists(signal_path(instructions, succeeded_name));
}

bool await_step_command(const Instructions& instructions) {
  constexpr int pause_milliseconds = 20;
  for (;; poll(nullptr, 0, pause_milliseconds)) {
    if (!fs::exists(signal_path(instructions, started_name))) continue;
    flock(File(signal_path(instructions, running_name), O_RDONLY).descriptor(), LOCK_SH);
    if (has_step_command_succeeded(instructions)) return true;
    if (!instructions.restarts) return false;
  }
}

}  // namespace jobflow::helper
