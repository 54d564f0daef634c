#include "api/check_batch_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace jobflow::api {
namespace {

constexpr std::string_view min_parallelism_key = "kueue.x-k8s.io/job-min-parallelism";
constexpr std::string_view equal_counts_key = "kueue.x-k8s.io/job-completions-equal-parallelism";
constexpr std::string_view prebuilt_workload_key = "kueue.x-k8s.io/prebuilt-workload-name";

// These two accept what Go's strconv does, since Kueue reads the annotations with it.
std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<bool> parse_flag(std::string_view text) {
  constexpr std::array<std::string_view, 6> yes = {"true", "True", "TRUE", "t", "T", "1"};
  constexpr std::array<std::string_view, 6> no = {"false", "False", "FALSE", "f", "F", "0"};
  if (std::ranges::find(yes, text) != yes.end()) return true;
  if (std::ranges::find(no, text) != no.end()) return false;
  return std::nullopt;
}

void check_min_parallelism(const Field& annotation, const PodCounts& counts) {
  const auto text = annotation.text();
  if (!text) return;
  const std::int64_t at_once = std::min(counts.parallelism, counts.completions.value_or(counts.parallelism));
  if (const auto least = parse_integer(*text); least && *least >= 1 && *least < at_once) return;
  annotation.report(ErrorType::Invalid, at_once > 1 ? fmt::format("must be an integer from 1 to {}", at_once - 1)
                                                    : "needs a job that runs at least 2 pods at once");
}

void check_equal_counts(const Field& annotation, const Field& spec, const PodCounts& counts) {
  const auto text = annotation.text();
  if (!text) return;
  const auto enabled = parse_flag(*text);
  if (!enabled) annotation.report(ErrorType::Invalid, R"(must be "true" or "false")");
  if (!enabled.value_or(false)) return;
  if (!counts.indexed.value_or(false)) annotation.report(ErrorType::Invalid, "needs completionMode: Indexed");
  if (counts.completions.value_or(1) != counts.parallelism) {
    spec["completions"].report(counts.completions ? ErrorType::Invalid : ErrorType::Required,
                               fmt::format("must equal parallelism while {} is true", equal_counts_key));
  }
}

}  // namespace

PodCounts read_pod_counts(const Field& spec) {
  return {.parallelism = spec["parallelism"].integer(0).value_or(1),
          .completions = spec["completions"].integer(0),
          .indexed = spec["completionMode"].choice<bool>({"NonIndexed", "Indexed"})};
}

void check_batch_job(const Field& metadata, const Field& spec) {
  const PodCounts counts = read_pod_counts(spec);
  spec["ttlSecondsAfterFinished"].integer(0);
  const Field annotations = metadata["annotations"];
  check_min_parallelism(annotations.entry(min_parallelism_key), counts);
  check_equal_counts(annotations.entry(equal_counts_key), spec, counts);
  // Kueue takes the name from either place.
  metadata["labels"].entry(prebuilt_workload_key).text(syntax::subdomain);
  if (const Field name = annotations.entry(prebuilt_workload_key); !name.empty()) name.text(syntax::subdomain);
}

}  // namespace jobflow::api
