#include "controller/cache/installed_crd.hpp"

#include "base/log.hpp"
#include "net/url.hpp"

namespace jobflow::controller {
namespace {

constexpr std::string_view index_url = "/openapi/v3";
constexpr std::string_view not_published = "the server has not published it yet";
constexpr std::uint32_t quiet_tries = 3;

}  // namespace

void InstalledCrd::check() {
  if (std::exchange(checking_, true)) return;
  context_.send({.target = std::string(index_url)}, [this](const kube::Response& reply) { on_index(reply); });
}

void InstalledCrd::on_index(const kube::Response& reply) {
  if (!reply.ok()) return try_later(reply.message());
  const json::Document index = object_in(reply);
  const std::string url(json::text(json::at(index, "paths", "apis/flow.volcano.sh/v1alpha1", "serverRelativeURL")));
  if (!url.starts_with(index_url)) return try_later(not_published);
  if (url == schema_url_) {
    checking_ = false;
    tries_ = 0;
    return;
  }
  context_.send({.target = net::escape_target(url)},
                [this, url](const kube::Response& schema) { on_schema(url, schema); });
}

void InstalledCrd::on_schema(const std::string& url, const kube::Response& reply) {
  const auto found = store::Layout::from_openapi(object_in(reply));
  if (!found) return try_later(reply.ok() ? std::string(not_published) : reply.message());
  checking_ = false;
  tries_ = 0;
  schema_url_ = url;
  if (std::exchange(layout_, found) != found) changed_();
}

void InstalledCrd::try_later(std::string_view cause) {
  if (tries_ == quiet_tries) log::warning("waiting for the schema of jobflows under {}: {}", index_url, cause);
  timer_ = context_.loop.after(backoff(tries_++, std::chrono::seconds(5)), [this] {
    checking_ = false;
    check();
  });
}

}  // namespace jobflow::controller
