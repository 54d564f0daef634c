#include "helper/report.hpp"

#include <rapidjson/document.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace jobflow::helper {
namespace {

constexpr std::string_view in_message = "jobflow-report ";
constexpr std::string_view in_log = "jobflow-report-in-log ";
constexpr std::string_view problem_start = "jobflow-problem ";
// A pipe keeps a write in one piece only up to 4,096 bytes.
constexpr std::size_t bytes_per_line = 4000;
// JSON takes at most six bytes for each byte of a value.
constexpr std::size_t max_lines = 7 * max_total_bytes / bytes_per_line;

// In the order of FileValue::State.
constexpr auto state_words = std::to_array<std::string_view>({"value", "missing", "tooLarge", "notText"});

// 64-bit FNV-1a.
std::string checksum(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  return std::to_string(hash);
}

// One line of ASCII, so that neither a log nor a cut can break a character.
std::string encode(const Report& report) {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer, rapidjson::UTF8<>, rapidjson::ASCII<>> out(buffer);
  const auto write = [&](std::string_view text) {
    out.String(text.data(), static_cast<rapidjson::SizeType>(text.size()));
  };
  out.StartArray();
  write(report.written);
  for (const auto& [name, file] : report.files) {
    write(name);
    write(state_words.at(static_cast<std::size_t>(file.state)));
    write(file.text);
  }
  out.EndArray();
  return {buffer.GetString(), buffer.GetSize()};
}

std::optional<Report> decode(std::string_view text) {
  rapidjson::Document list;
  list.Parse<rapidjson::kParseIterativeFlag | rapidjson::kParseValidateEncodingFlag>(text.data(), text.size());
  if (list.HasParseError() || !list.IsArray() || list.Size() % 3 != 1) return std::nullopt;
  if (!std::all_of(list.Begin(), list.End(), [](const auto& word) { return word.IsString(); })) return std::nullopt;
  const auto word = [&](rapidjson::SizeType at) {
    return std::string(list[at].GetString(), list[at].GetStringLength());
  };

  Report report{.written = word(0)};
  for (rapidjson::SizeType at = 1; at < list.Size(); at += 3) {
    const auto* const state = std::ranges::find(state_words, word(at + 1));
    if (state == state_words.end()) return std::nullopt;
    report.files[word(at)] = {static_cast<FileValue::State>(state - state_words.begin()), word(at + 2)};
  }
  return report;
}

std::string_view take_until(std::string_view& text, char end) {
  const std::string_view word = text.substr(0, text.find(end));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

// What a message says of a report in the log.
struct Pointer {
  std::size_t lines = 0;
  std::string_view nonce;
  std::string_view checksum;
};

Pointer pointer_in(std::string_view message) {
  if (!message.starts_with(in_log)) return {};
  message.remove_prefix(in_log.size());
  const std::string_view count = take_until(message, ' ');
  Pointer pointer{.nonce = take_until(message, ' '), .checksum = message};
  std::from_chars(count.data(), count.data() + count.size(), pointer.lines);
  return pointer.lines <= max_lines ? pointer : Pointer();
}

std::string mark_of(std::string_view nonce) {
  return std::string(log_line_start).append(nonce) + ' ';
}

}  // namespace

bool is_utf8(std::string_view text) {
  rapidjson::MemoryStream stream(text.data(), text.size());
  for (unsigned character = 0; stream.Tell() < text.size();) {
    if (!rapidjson::UTF8<>::Decode(stream, &character)) return false;
  }
  return true;
}

EncodedReport deliver(const Report& report, std::size_t message_limit, std::string_view nonce) {
  const std::string text = encode(report);
  if (in_message.size() + text.size() < message_limit) return {std::string(in_message) + text};
  EncodedReport delivery;
  for (std::size_t at = 0; at < text.size(); at += bytes_per_line)
    delivery.log_lines.push_back(mark_of(nonce) + text.substr(at, bytes_per_line) + '\n');
  delivery.message =
      std::string(in_log) + std::to_string(delivery.log_lines.size()) + ' ' + std::string(nonce) + ' ' + checksum(text);
  return delivery;
}

std::size_t lines_in_log(std::string_view message) {
  return pointer_in(message).lines;
}

std::optional<Report> receive(std::string_view message, std::string_view log) {
  if (message.starts_with(in_message)) return decode(message.substr(in_message.size()));
  const Pointer pointer = pointer_in(message);
  if (pointer.lines == 0) return std::nullopt;
  const std::string mark = mark_of(pointer.nonce);
  std::string text;
  while (!log.empty()) {
    std::string_view line = take_until(log, '\n');
    if (line.ends_with('\r')) line.remove_suffix(1);
    // What the command printed last may lack its line end, and then stands before the mark.
    if (const std::size_t start = line.find(mark); start != std::string_view::npos)
      text += line.substr(start + mark.size());
  }
  return checksum(text) == pointer.checksum ? decode(text) : std::nullopt;
}

std::string to_message(const StepProblem& problem) {
  return std::string(problem_start) + problem.reason + ' ' + problem.what();
}

std::optional<StepProblem> problem_in(std::string_view message) {
  if (!message.starts_with(problem_start)) return std::nullopt;
  message.remove_prefix(problem_start.size());
  const std::string_view word = take_until(message, ' ');
  if (word != reason::artifact_missing && word != reason::not_writable && word != reason::transfer_failed)
    return std::nullopt;
  return StepProblem(word, std::string(message));
}

}  // namespace jobflow::helper
