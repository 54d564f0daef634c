#include "cli/ui/browsing/log_tails.hpp"

#include <fmt/core.h>

#include "base/digest.hpp"
#include "json/writer.hpp"

namespace jobflow::cli::ui {
namespace {

constexpr std::size_t max_tails = 32;
constexpr std::size_t max_kept_bytes = std::size_t{4} << 20U;
constexpr Duration unread_time = std::chrono::seconds(15);

}  // namespace

std::string LogTails::read(Cluster& asked, const Call& call) {
  // The text tells the runs of a container apart.
  const std::string key = fmt::format("{}/{}/{}/{}", call.ns, call.name, call.container, call.text);
  if (!tails_.contains(key)) {
    if (call.name.empty() || tails_.size() == max_tails)
      throw RequestError(http::bad_request, "too many logs are open, or no pod is named");
    const json::Document pod = asked.get(kube::pods.object(call.ns, call.name));
    if (json::at(pod, "metadata", "labels", model::key::created_by_flow).IsNull() &&
        json::at(pod, "metadata", "labels", "volcano.sh/job-name").IsNull())
      throw RequestError(http::forbidden, "that pod belongs to no flow");
    open(tails_[key], call);
  }
  Tail& tail = tails_[key];
  tail.expiry = cluster_.loop().after(unread_time, [this, key] { tails_.erase(std::string(key)); });
  const std::size_t from = call.known == tail.id ? std::max(call.offset, tail.dropped) - tail.dropped : 0;
  json::Writer out;
  out.text("id", tail.id);
  out.text("text", std::string_view(tail.text).substr(std::min(from, tail.text.size())));
  out.number("offset", static_cast<std::int64_t>(tail.dropped + tail.text.size()));
  out.flag("skipped", (call.known == tail.id ? call.offset : 0) < tail.dropped);
  out.flag("ended", tail.ended);
  out.text_if_any("error", tail.error);
  if (!tail.error.empty()) tails_.erase(key);
  return out.finish();
}

void LogTails::open(Tail& tail, const Call& call) {
  tail.id = random_token();
  const std::string target = kube::with_query(
      fmt::format("{}?follow=true&tailLines={}", kube::pods.object(call.ns, call.name, "log"), call.lines), "container",
      call.container);
  const auto chunk = [&tail](std::string_view piece) {
    tail.text += tail.lines.feed(piece);
    if (tail.text.size() <= max_kept_bytes) return;
    const std::size_t cut = std::min(tail.text.find('\n', max_kept_bytes / 2), tail.text.size() - 1) + 1;
    tail.text.erase(0, cut);
    tail.dropped += cut;
  };
  const auto ended = [this, &tail](const kube::Response& reply) {
    tail.text += tail.lines.finish();
    tail.ended = reply.ok();
    if (!reply.ok()) tail.error = cluster_.failure(reply).what();
  };
  tail.stream = cluster_.api().stream({.target = target, .accept = "*/*", .timeout = Duration::zero()},
                                      {.chunk = chunk, .ended = ended});
}

}  // namespace jobflow::cli::ui
