#include <fmt/core.h>

#include <cstdlib>

#include "base/log.hpp"
#include "cli/commands/syntax/flags.hpp"
#include "cli/ui/page.hpp"
#include "cli/ui/routes.hpp"
#include "net/process.hpp"

namespace jobflow::cli {
namespace {

struct UiOptions {
  std::uint16_t port = 0;  // 0: any that is free
  bool no_browser = false;
  bool read_only = false;
  std::string log_url;
};

using namespace std::chrono_literals;

constexpr kube::Resource namespace_resource{"v1", "namespaces"};
constexpr std::size_t most_namespaces_tried = 200;

bool may_list_flows(Cluster& cluster, std::string_view ns) {
  const kube::Response reply = cluster.send({.target = kube::with_query(job_flows.collection(ns), "limit", "1")});
  if (!reply.ok() && reply.code != http::forbidden) throw cluster.failure(reply);
  return reply.ok();
}

// An empty one stands for all.
std::vector<std::string> readable_namespaces(Cluster& cluster, bool only_its_own) {
  if (may_list_flows(cluster, only_its_own ? cluster.ns() : "") && !only_its_own) return {""};
  std::vector<std::string> readable = {cluster.ns()};
  if (only_its_own) return readable;
  const kube::Response listed = cluster.send(
      {.target = kube::with_query(namespace_resource.collection(""), "limit", std::to_string(most_namespaces_tried))});
  const json::Document list = listed.ok() ? json::parse(listed.body) : json::Document();
  for (const json::Value& each : json::items(json::at(list, "items"))) {
    const std::string_view name = json::text(json::at(each, "metadata", "name"));
    if (may_list_flows(cluster, name)) readable.emplace_back(name);
  }
  return readable;
}

// xdg-open may last as long as the browser, which must outlive this program.
Pending open_browser(net::EventLoop& loop, const std::string& address, const Console& console) {
  const net::ProcessSpec command{
      "sh", {"-c", R"(command -v xdg-open && { setsid xdg-open "$0" >/dev/null 2>&1 & })", address}};
  return net::run_program(loop, command, [&console](const std::string& /*output*/, const std::string& failure) {
    if (!failure.empty()) console.note("There is no xdg-open here, so open the address yourself.");
  });
}

int run_ui(const UiOptions& options, const ClusterOptions& where, const Console& console) {
  if (!ui::page_file("/", ""))
    throw std::runtime_error("this plugin was built without the web view: build it with -DJOBFLOW_UI=ON");
  const LogUrl links = LogUrl::from_flag(options.log_url);
  // The page tells of a watch that fails.
  log::configure(log::Level::Error, log::Format::Text);
  ClusterOptions asking = where;
  asking.session = std::make_shared<Session>(where);
  // No other request is answered meanwhile.
  if (asking.request_timeout == Duration::zero()) asking.request_timeout = 10s;
  Cluster first(asking);
  const std::vector<std::string> namespaces = readable_namespaces(first, !where.ns.empty());

  Cluster live(where);
  ui::Routes routes(live, asking, namespaces, options.read_only, links);
  const net::Server server(live.loop(),
                           {.address = "127.0.0.1", .port = options.port, .limits = {.request_time = 2min}},
                           [&](const net::ServerRequest& request) { return routes.handle(request); });
  const std::string address = fmt::format("http://127.0.0.1:{}/?token=", server.port());
  console.print(fmt::format("{}{}\n", address, routes.gate().token()));
  console.note(fmt::format("Whoever has this address can {} flows as you. Ctrl-C stops it.",
                           options.read_only ? "read" : "read and change"));
  const Pending browser =
      options.no_browser ? nullptr : open_browser(live.loop(), address + routes.gate().ticket(), console);
  live.loop().on_termination([&] { live.loop().stop(); });
  live.loop().run();
  return EXIT_SUCCESS;
}

}  // namespace

void add_ui(Parser& parser) {
  Command command =
      parser.add("ui", "Open a web view of the flows that you may read",
                 {"kubectl jobflow ui", "kubectl jobflow ui -n vision --read-only --port 8080 --no-browser"});
  UiOptions& options = command.runs(run_ui);
  command.number({"--port", "N", "The port on 127.0.0.1 (default: any that is free)"}, options.port);
  command.flag("--no-browser", options.no_browser, "Only print the address");
  command.flag("--read-only", options.read_only, "Allow no edits and no actions");
  add_log_url(command, options.log_url);
}

}  // namespace jobflow::cli
