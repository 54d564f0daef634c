#include "model/names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace jobflow::model {
namespace {

constexpr std::size_t max_label_length = 63;
constexpr std::size_t usual_hash_length = 8;
constexpr std::size_t item_hash_length = 12;

bool fits_in_label(char letter) {
  return is_alphanumeric(letter) || letter == '-' || letter == '_' || letter == '.';
}

// As much of `start` as leaves room for the hash.
std::string with_hash(std::string start, std::string_view hashed, std::size_t length,
                      std::size_t hash_length = usual_hash_length) {
  start.resize(std::min(start.size(), length - hash_length - 1));
  while (!start.empty() && !is_alphanumeric(start.back())) start.pop_back();
  if (!start.empty()) start += '-';
  return start + digest(hashed, hash_length);
}

std::string start_of_job_name(std::string_view flow, std::string_view step) {
  std::string start = plain_job_name(flow, step);
  const auto unfit = [](char letter) { return !is_lower(letter) && !is_digit(letter); };
  std::ranges::replace_if(start, unfit, '-');
  if (!is_lower(start.front())) start.insert(0, "j");
  return start;
}

}  // namespace

std::string plain_job_name(std::string_view flow, std::string_view step) {
  return fmt::format("{}-{}", flow, step);
}

// No name holds a slash, so flow "a-b" with step "c" differs from flow "a" with step "b-c".
std::string hashed_job_name(std::string_view flow, std::string_view step, std::uint32_t attempt, std::size_t length) {
  return with_hash(start_of_job_name(flow, step), fmt::format("{}/{}/{}", flow, step, attempt), length);
}

std::string item_job_name(std::string_view flow, std::string_view step, std::uint64_t item, std::uint32_t attempt,
                          std::size_t length) {
  return with_hash(start_of_job_name(flow, step), fmt::format("{}/{}/{}/{}", flow, step, item, attempt), length,
                   item_hash_length);
}

std::string label_value(std::string_view text) {
  if (text.empty()) return {};
  if (text.size() <= max_label_length && is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
      std::ranges::all_of(text, fits_in_label)) {
    return std::string(text);
  }
  std::string start(std::ranges::find_if(text, is_alphanumeric), text.end());
  const auto unfit = [](char letter) { return !fits_in_label(letter); };
  std::ranges::replace_if(start, unfit, '-');
  return with_hash(std::move(start), text, max_label_length);
}

}  // namespace jobflow::model
