#include "cli/ui/call.hpp"

#include <algorithm>

#include "store/fields.hpp"
#include "validate/syntax.hpp"

namespace jobflow::cli::ui {

using store::text_at;

Call::Call(const json::Value& body)
    : ns(text_at(body, "namespace")),
      name(text_at(body, "name")),
      uid(text_at(body, "uid")),
      generation(json::integer(json::at(body, "generation")).value_or(0)),
      known(text_at(body, "known")),
      step(text_at(body, "step")),
      item(text_at(body, "item")),
      container(text_at(body, "container")),
      text(text_at(body, "text")),
      state(text_at(body, "state")),
      action(text_at(body, "action")),
      approval(text_at(body, "approval")),
      offset(std::max<std::int64_t>(json::integer(json::at(body, "offset")).value_or(0), 0)),
      dry_run(json::is_true(json::at(body, "dryRun"))) {
  // Both become parts of a path on the API server.
  const bool names_nothing = ns.empty() && name.empty();
  if (!names_nothing && (!validate::syntax::dns_label.matches(ns) || !validate::syntax::subdomain.matches(name)))
    throw RequestError(http::bad_request, "that is no valid namespace and name");
}

}  // namespace jobflow::cli::ui
