#include "validate/topology_levels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "model/errors.hpp"
#include "validate/syntax.hpp"

namespace jobflow::validate {
namespace {

void add_level(std::string_view pair, model::TopologyLevels& levels) {
  const auto equals = pair.find('=');
  if (equals == std::string_view::npos) {
    throw std::invalid_argument(fmt::format("{} is not of the form domain=node-label", model::shown(pair)));
  }
  const std::string_view domain = pair.substr(0, equals);
  const std::string_view label = pair.substr(equals + 1);
  if (std::ranges::find(model::topology_domains, domain) == model::topology_domains.end()) {
    throw std::invalid_argument(fmt::format("unknown domain {}: the domains are {}", model::shown(domain),
                                            fmt::join(model::topology_domains, ", ")));
  }
  if (!syntax::label_key.matches(label)) {
    throw std::invalid_argument(fmt::format("the node label {} {}", model::shown(label), syntax::label_key.demand));
  }
  if (!levels.emplace(domain, label).second) {
    throw std::invalid_argument(fmt::format("the domain {} is given twice", model::shown(domain)));
  }
}

}  // namespace

model::TopologyLevels parse_topology_levels(std::string_view text) {
  model::TopologyLevels levels;
  if (text.empty()) return levels;
  for (auto comma = text.find(','); comma != std::string_view::npos; comma = text.find(',')) {
    add_level(text.substr(0, comma), levels);
    text.remove_prefix(comma + 1);
  }
  add_level(text, levels);
  return levels;
}

}  // namespace jobflow::validate
