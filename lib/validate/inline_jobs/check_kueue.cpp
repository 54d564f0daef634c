#include "validate/inline_jobs/check_kueue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/numbers.hpp"
#include "model/names.hpp"
#include "validate/inline_jobs/pod_counts.hpp"

namespace jobflow::validate {
namespace {

constexpr std::string_view min_parallelism_key = "kueue.x-k8s.io/job-min-parallelism";
constexpr std::string_view equal_counts_key = "kueue.x-k8s.io/job-completions-equal-parallelism";
constexpr std::string_view prebuilt_workload_key = "kueue.x-k8s.io/prebuilt-workload-name";
constexpr std::string_view max_exec_time_key = "kueue.x-k8s.io/max-exec-time-seconds";

// These two accept what Go's strconv does, since Kueue reads the annotations with it.
std::optional<std::int64_t> parse_signed(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  return parse_integer<std::int64_t>(text);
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
  if (const auto least = parse_signed(*text); least && *least >= 1 && *least < at_once) return;
  annotation.report(model::ErrorType::Invalid, at_once > 1 ? fmt::format("must be an integer from 1 to {}", at_once - 1)
                                                           : "needs a job that runs at least 2 pods at once");
}

void check_equal_counts(const Field& annotation, const Field& spec, const PodCounts& counts) {
  const auto text = annotation.text();
  if (!text) return;
  const auto enabled = parse_flag(*text);
  if (!enabled) annotation.report(model::ErrorType::Invalid, R"(must be "true" or "false")");
  if (!enabled.value_or(false)) return;
  if (!counts.indexed.value_or(false)) annotation.report(model::ErrorType::Invalid, "needs completionMode: Indexed");
  if (counts.completions.value_or(1) != counts.parallelism) {
    spec["completions"].report(counts.completions ? model::ErrorType::Invalid : model::ErrorType::Required,
                               fmt::format("must equal parallelism while {} is true", equal_counts_key));
  }
}

// Empty also for what no label can hold, which has been reported as such.
std::optional<Field> find_label(const Field& metadata, std::string_view key) {
  Field label = metadata["labels"].entry(key);
  if (!label.value().IsString() || !syntax::label_value.matches(json::text(label.value()))) return std::nullopt;
  return label;
}

}  // namespace

void check_queue_name(const Field& metadata) {
  if (const auto label = find_label(metadata, model::key::queue_name)) label->text(syntax::subdomain);
}

void check_workload_keys(const Field& metadata) {
  // Kueue takes the name from either place.
  if (const auto label = find_label(metadata, prebuilt_workload_key)) label->text(syntax::subdomain);
  if (const Field name = metadata["annotations"].entry(prebuilt_workload_key); !name.empty()) {
    name.text(syntax::subdomain);
  }
  if (const auto label = find_label(metadata, max_exec_time_key);
      label && parse_signed(json::text(label->value())).value_or(0) < 1) {
    label->report(model::ErrorType::Invalid, "must be an integer greater than 0");
  }
}

void check_partial_admission(const Field& metadata, const Field& spec) {
  const PodCounts counts = read_pod_counts(spec);
  const Field annotations = metadata["annotations"];
  check_min_parallelism(annotations.entry(min_parallelism_key), counts);
  check_equal_counts(annotations.entry(equal_counts_key), spec, counts);
}

}  // namespace jobflow::validate
