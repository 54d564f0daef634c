#include "jobs/lock_claim.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "jobs/built_in/fields.hpp"
#include "json/writer.hpp"

namespace jobflow::jobs {

model::LockClaim claim_locks(const model::Flow& flow, const model::Step& step, model::ItemKey item,
                             const model::Item& values_of_item, const model::Resolve& values) {
  model::LockClaim claim{
      .holder = fmt::format("{}/{:x}", flow.meta.uid, model::item_id(model::node_id(step.name), item)),
      .flow = flow.meta.name,
      .step =
          values_of_item.empty() ? step.name : shorten(model::item_name(step.name, values_of_item), max_name_bytes)};
  for (const auto& [written, limit] : step.short_form->locks) {
    const std::string name = model::substitute(written, values, model::Escape::None, max_name_bytes);
    if (name.empty()) throw model::InvalidValue(fmt::format("{} is empty", written));
    std::uint32_t& lowest = claim.limits.emplace(name, limit).first->second;
    lowest = std::min(lowest, limit);
  }
  return claim;
}

std::string encode_lock_claim(const model::LockClaim& claim) {
  json::Writer out;
  out.text("holder", claim.holder);
  out.text("flow", claim.flow);
  out.text("step", claim.step);
  out.object("limits", [&] {
    for (const auto& [name, limit] : claim.limits) out.number(name, limit);
  });
  return out.finish();
}

model::LockClaim decode_lock_claim(std::string_view text) try {
  if (text.empty()) return {};
  const json::Document fields = json::parse(text);
  model::LockClaim claim{read_name(json::at(fields, "holder")), read_name(json::at(fields, "flow")),
                         read_name(json::at(fields, "step"))};
  for (const auto& [name, limit] : json::members(json::at(fields, "limits")) | std::views::take(model::max_locks))
    claim.limits.emplace(read_name(name), std::max(count(limit), 1U));
  return claim;
} catch (const json::ParseError&) {
  return {};
}

}  // namespace jobflow::jobs
