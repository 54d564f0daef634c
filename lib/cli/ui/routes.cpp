#include "cli/ui/routes.hpp"

#include "cli/past/flow_history.hpp"
#include "cli/ui/browsing/attempts.hpp"
#include "cli/ui/browsing/timeline.hpp"
#include "cli/ui/editing/actions.hpp"
#include "cli/ui/editing/edits.hpp"
#include "cli/ui/editing/versions.hpp"
#include "cli/ui/page.hpp"
#include "json/writer.hpp"

namespace jobflow::cli::ui {
namespace {

constexpr int unauthorized = 401;
constexpr int bad_gateway = 502;

struct WrongToken : std::runtime_error {
  WrongToken() : std::runtime_error("open the address that `kubectl jobflow ui` has printed") {}
};

std::string describe_history(Cluster& cluster, const json::Value& flow, const LogUrl& links) {
  constexpr std::size_t most_attempts = 200;
  return render_history_json(
      read_history(cluster, flow), links,
      {.now = std::chrono::floor<model::Duration>(cluster.loop().wall_time()), .most_lines = most_attempts});
}

net::ServerReply failure(int code, std::string_view message) {
  json::Writer out;
  out.text("error", message);
  return {code, "application/json", out.finish()};
}

}  // namespace

net::ServerReply Routes::handle(const net::ServerRequest& request) {
  const std::string nonce = random_token();
  net::ServerReply reply;
  try {
    if (!Gate::is_local(request))
      throw RequestError(http::forbidden, "the web view answers only its own page, on loopback");
    auto file = request.method == "GET" ? page_file(request.path, nonce) : std::nullopt;
    reply = file ? std::move(*file) : net::ServerReply{.content_type = "application/json", .body = admit(request)};
  } catch (const WrongToken& error) {
    reply = failure(unauthorized, error.what());
  } catch (const RequestError& error) {
    // To the page, 401 is about its own token.
    reply =
        failure(error.code < http::bad_request || error.code == unauthorized ? bad_gateway : error.code, error.what());
  } catch (const std::runtime_error& error) {
    reply = failure(http::unprocessable, error.what());
  }
  reply.more_headers = Gate::headers(nonce);
  return reply;
}

std::string Routes::admit(const net::ServerRequest& request) {
  constexpr std::string_view prefix = "/api/";
  if (request.method != "POST" || !request.path.starts_with(prefix))
    throw RequestError(http::not_found, "there is no such route");
  const std::string_view route = request.path.substr(prefix.size());
  if (!gate_.has_token(request) && !(route == "session" && gate_.take_ticket(request))) throw WrongToken();
  if (route != "session") return answer(route, Call(json::parse(request.body)));
  json::Writer out;
  out.text("token", gate_.token());
  out.text("server", asking_.session->config.server);
  out.flag("readOnly", read_only_);
  return out.finish();
}

std::string Routes::answer(std::string_view route, const Call& call) {
  if (route == "lists") return browser_.lists(call);
  if (route == "flow") return browser_.flow(call);
  if (route == "source") return browser_.source(call);
  if (route == "items") return browser_.items(call);

  ClusterOptions where = asking_;
  where.ns = call.ns;
  Cluster cluster(where);
  if (route == "step") return describe_step(cluster, browser_, call, links_);
  if (route == "history") return describe_history(cluster, browser_.object(call), links_);
  if (route == "timeline") return describe_timeline(cluster, browser_.stored(call));
  if (route == "log") return logs_.read(cluster, call);
  if (route != "rights") return answer_change(route, where, call);
  json::Writer out;
  out.flag("edit", !read_only_ && rights_.may_edit(cluster, call));
  out.flag("create", !read_only_ && rights_.may_create(cluster, call));
  return out.finish();
}

std::string Routes::answer_change(std::string_view route, const ClusterOptions& where, const Call& call) {
  if (read_only_) throw RequestError(http::forbidden, "the web view was started with --read-only");
  if (call.name.empty()) throw RequestError(http::not_found, "there is no such route, or the call names no flow");
  Cluster cluster(where);
  if (route == "preview") return preview_draft(where, call);
  if (route == "edit") return apply_draft(cluster, call);
  if (route == "previewRetry") return describe_retry(where, call);
  if (route == "act") return act(where, call);
  if (route == "outcome") return describe_outcome(cluster, call);
  json::Writer out;
  if (route == "draft") {
    out.text_if_any("text", drafts_.newest(call));
  } else if (route == "saveDraft") {
    drafts_.save(call);
  } else {
    throw RequestError(http::not_found, "there is no such route");
  }
  return out.finish();
}

}  // namespace jobflow::cli::ui
