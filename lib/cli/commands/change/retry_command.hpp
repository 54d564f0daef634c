// The `retry` command. It has a header because the web view previews and runs it too.
#pragma once

#include "cli/commands/syntax/flags.hpp"
#include "cli/view/plan_view.hpp"

namespace jobflow::cli {

struct RetryOptions {
  bool all_items = false;
  std::string name;
  std::vector<std::string> steps;  // empty: the failed ones
  bool dry_run = false;
  std::chrono::milliseconds timeout = std::chrono::seconds(15);  // for the operator to answer
  bool awaits_operator = true;
  std::string shown_token;  // if set, a retry that would do more or less than its preview said is refused
};
int run_retry(const RetryOptions& options, const ClusterOptions& where, const Console& console);

struct RetryPreview {
  std::vector<std::string> steps;  // the steps and items whose counters it raises
  std::vector<StepPlan> effects;
  std::string patch;
  std::string token;  // for RetryOptions::shown_token
};
RetryPreview preview_retry(const RetryOptions& options, const ClusterOptions& where, const Console& console);

}  // namespace jobflow::cli
