#include "cli/past/log_url.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "base/system.hpp"
#include "base/text.hpp"
#include "cli/render/terminal/words.hpp"

namespace jobflow::cli {
namespace {

std::string escaped(std::string_view value) {
  std::string text;
  for (const char letter : value) {
    const bool is_plain = is_alphanumeric(letter) || std::string_view("-._~").find(letter) != std::string_view::npos;
    text += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", static_cast<unsigned char>(letter));
  }
  return text;
}

model::TextMap values_of(const model::Metadata& flow, const PastAttempt& attempt, model::Time now) {
  // Times are known to the second, so the last lines lie up to a second after the end.
  const model::Time end = attempt.end.value_or(now) + std::chrono::seconds(1);
  const model::Time start = attempt.start.value_or(attempt.end.value_or(now));
  return {{"namespace", flow.ns},
          {"flow", flow.name},
          {"step", attempt.step},
          {"job", attempt.job},
          {"pod", attempt.pod.empty() ? attempt.job : attempt.pod},
          {"start", timestamp(start)},
          {"end", timestamp(end)},
          {"startMs", std::to_string(start.time_since_epoch().count())},
          {"endMs", std::to_string(end.time_since_epoch().count())}};
}

std::string fill(std::string_view text, const model::TextMap& values) {
  std::string filled;
  for (std::size_t open = text.find("$("); open != std::string_view::npos; open = text.find("$(")) {
    const std::size_t close = text.find(')', open);
    const std::string_view name = text.substr(open + 2, close - open - 2);
    const auto value = values.find(name);
    if (close == std::string_view::npos || value == values.end()) {
      throw std::invalid_argument(fmt::format("--log-url: a reference must be one of $({1}), and \"{0}\" is not", name,
                                              fmt::join(std::views::keys(values), "), $(")));
    }
    filled.append(text.substr(0, open)).append(escaped(value->second));
    text.remove_prefix(close + 1);
  }
  return filled.append(text);
}

}  // namespace

LogUrl::LogUrl(std::string text) : text_(std::move(text)) {
  if (text_.empty()) return;
  if (!text_.starts_with("http://") && !text_.starts_with("https://"))
    throw std::invalid_argument("--log-url must start with http:// or https://");
  if (printable(text_) != text_ || text_.find(' ') != std::string::npos)
    throw std::invalid_argument("--log-url may hold no spaces or control characters; write a space as %20");
  const std::string_view rest = std::string_view(text_).substr(text_.find("//") + 2);
  const std::string_view host = rest.substr(0, rest.find_first_of("/?#"));
  if (host.empty() || host.find("$(") != std::string_view::npos)
    throw std::invalid_argument("--log-url must name its host, with no reference in it");
  fill(text_, values_of({}, {}, {}));
}

LogUrl LogUrl::from_flag(const std::string& value) {
  return LogUrl(value.empty() ? std::string(environment("JOBFLOW_LOG_URL")) : value);
}

std::string LogUrl::of(const model::Metadata& flow, const PastAttempt& attempt, model::Time now) const {
  return attempt.job.empty() ? "" : fill(text_, values_of(flow, attempt, now));
}

}  // namespace jobflow::cli
