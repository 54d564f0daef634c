#include "kube/watch/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace jobflow::kube {
namespace {

class Discovery {
 public:
  Discovery(Api& api, Resource resource, std::function<void(bool)> done)
      : api_(api), resource_(resource), done_(std::move(done)) {
    fetch("/apis", &Discovery::read_groups);
  }

 private:
  void fetch(std::string target, void (Discovery::*read)(const json::Value&)) {
    body_.clear();
    const auto ended = [this, read](const Response& reply) {
      json::Document document;
      try {
        if (reply.ok()) document = json::parse(body_);
      } catch (const json::ParseError&) {
        return finish(false);
      }
      (this->*read)(document);
    };
    stream_ = api_.stream({.target = std::move(target)},
                          {.chunk = [this](std::string_view chunk) { body_ += chunk; }, .ended = ended});
  }

  void read_groups(const json::Value& list) {
    if (json::text(json::at(list, "kind")) != "APIGroupList") return finish(false);
    for (const json::Value& group : json::items(json::at(list, "groups"))) {
      if (has(json::at(group, "versions"), "groupVersion", resource_.api_version)) {
        return fetch(fmt::format("/apis/{}", resource_.api_version), &Discovery::read_resources);
      }
    }
    finish(true);
  }

  void read_resources(const json::Value& list) {
    finish(json::text(json::at(list, "kind")) == "APIResourceList" &&
           !has(json::at(list, "resources"), "name", resource_.plural));
  }

  static bool has(const json::Value& list, std::string_view key, std::string_view value) {
    return std::ranges::any_of(json::items(list),
                               [&](const json::Value& item) { return json::text(json::at(item, key)) == value; });
  }

  // The callback may destroy this.
  void finish(bool absent) { std::exchange(done_, {})(absent); }

  Api& api_;
  const Resource resource_;
  std::function<void(bool)> done_;
  std::string body_;
  Pending stream_;
};

}  // namespace

Pending confirm_absent(Api& api, Resource resource, std::function<void(bool absent)> done) {
  return std::make_shared<Discovery>(api, resource, std::move(done));
}

}  // namespace jobflow::kube
