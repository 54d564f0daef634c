#include "cli/pods/pod_exec.hpp"

#include <fmt/core.h>

namespace jobflow::cli {
namespace {

constexpr std::string_view subprotocol = "v4.channel.k8s.io";
constexpr std::size_t most_kept_bytes = 4096;
constexpr Duration tick = std::chrono::milliseconds(100);

// The first byte of each message.
namespace channel {
constexpr char output = 1;
constexpr char errors = 2;
constexpr char status = 3;
}  // namespace channel

std::string target_of(const Cluster& cluster, const Exec& exec) {
  std::string target = kube::pods.object(cluster.ns(), exec.pod, "exec") + "?stdout=true&stderr=true";
  for (const std::string& word : exec.command) target = kube::with_query(std::move(target), "command", word);
  return kube::with_query(std::move(target), "container", exec.container);
}

}  // namespace

void exec_in_pod(Cluster& cluster, const Exec& exec) {
  std::string errors;
  std::string status;
  std::optional<kube::Response> end;
  const auto take = [&](std::string_view message) {
    if (message.starts_with(channel::output)) exec.take_output(message.substr(1));
    if (message.starts_with(channel::errors)) errors += message.substr(1, most_kept_bytes - errors.size());
    if (message.starts_with(channel::status)) status += message.substr(1, most_kept_bytes - status.size());
  };
  const Pending stream =
      cluster.api().websocket({.target = target_of(cluster, exec), .accept = "*/*", .timeout = Duration::zero()},
                              subprotocol, {.chunk = take, .ended = [&](kube::Response response) {
                                              end = std::move(response);
                                              cluster.loop().stop();
                                            }});
  while (!end) {
    exec.meanwhile();
    cluster.sleep(tick);
  }

  // With a Status it does not matter how the connection has ended.
  if (status.empty() && end->code != 0 && !end->ok()) throw cluster.failure(*end);
  if (status.empty())
    throw std::runtime_error(
        fmt::format("lost the connection to pod {}{}{}", exec.pod, end->error.empty() ? "" : ": ", end->error));
  const json::Document outcome = json::parse(status);
  if (json::text(json::at(outcome, "status")) == "Success") return;
  errors.erase(errors.find_last_not_of('\n') + 1);
  throw std::runtime_error(
      fmt::format("in pod {}: {}", exec.pod, errors.empty() ? json::text(json::at(outcome, "message")) : errors));
}

}  // namespace jobflow::cli
