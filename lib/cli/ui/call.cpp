#include "cli/ui/call.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "validate/syntax.hpp"

namespace jobflow::cli::ui {
namespace {

// Reads the fields of an object, and remembers which were asked for.
class Fields {
 public:
  explicit Fields(const json::Value& body) : body_(body) {}

  void read(std::string_view key, std::string& text) { text = json::text(take(key)); }
  void read(std::string_view key, std::vector<std::string>& texts) {
    for (const json::Value& item : json::items(take(key))) texts.emplace_back(json::text(item));
  }
  template <std::integral Number>
  void read(std::string_view key, Number& number) {
    number = static_cast<Number>(std::max<std::int64_t>(json::integer(take(key)).value_or(0), 0));
  }

  void refuse_others() const {
    for (const auto& member : json::members(body_)) {
      if (!taken_.contains(json::text(member.name)))
        throw RequestError(http::bad_request, fmt::format("a call has no field {}", json::dump(member.name)));
    }
  }

 private:
  const json::Value& take(std::string_view key) { return json::at(body_, *taken_.insert(key).first); }

  const json::Value& body_;
  std::set<std::string_view> taken_;
};

}  // namespace

Call::Call(const json::Value& body) {
  Fields fields(body);
  fields.read("namespace", ns);
  fields.read("name", name);
  fields.read("uid", uid);
  fields.read("generation", generation);
  fields.read("known", known);
  fields.read("step", step);
  fields.read("item", item);
  fields.read("steps", steps);
  fields.read("container", container);
  fields.read("text", text);
  fields.read("base", base);
  fields.read("state", state);
  fields.read("action", action);
  fields.read("shown", shown);
  fields.read("result", result);
  fields.read("id", id);
  fields.read("replaces", replaces);
  fields.read("revision", revision);
  fields.read("offset", offset);
  fields.read("lines", lines);
  fields.refuse_others();
  // Both become parts of a path on the API server.
  const bool names_nothing = ns.empty() && name.empty();
  if (!names_nothing && (!validate::syntax::dns_label.matches(ns) || !validate::syntax::subdomain.matches(name)))
    throw RequestError(http::bad_request, "that is no valid namespace and name");
}

}  // namespace jobflow::cli::ui
