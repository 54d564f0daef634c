// Links to the cluster's own log search, from the template that --log-url gives.
#pragma once

#include <string>

#include "cli/past/past_attempts.hpp"

namespace jobflow::cli {

class LogUrl {
 public:
  LogUrl() = default;
  // Throws std::invalid_argument unless `text` is empty, or an http or https address whose $(references) are all known.
  explicit LogUrl(std::string text);
  // The flag's value, or else that of the variable JOBFLOW_LOG_URL.
  static LogUrl from_flag(const std::string& value);

  bool empty() const { return text_.empty(); }
  // Returns the link for one attempt. One that has not ended lasts until `now`. Where its pod is not known, the name of
  // its job stands in.
  std::string of(const model::Metadata& flow, const PastAttempt& attempt, model::Time now) const;

 private:
  std::string text_;
};

}  // namespace jobflow::cli
