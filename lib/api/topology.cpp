#include "api/topology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "api/errors.hpp"
#include "api/syntax.hpp"

namespace jobflow::api {
namespace {

void add_level(std::string_view pair, TopologyLevels& levels) {
  const auto equals = pair.find('=');
  if (equals == std::string_view::npos) {
    throw std::invalid_argument(fmt::format("{} is not of the form domain=node-label", shown(pair)));
  }
  const std::string_view domain = pair.substr(0, equals);
  const std::string_view label = pair.substr(equals + 1);
  if (std::ranges::find(topology_domains, domain) == topology_domains.end()) {
    throw std::invalid_argument(
        fmt::format("unknown domain {}: the domains are {}", shown(domain), fmt::join(topology_domains, ", ")));
  }
  if (!syntax::label_key.matches(label)) {
    throw std::invalid_argument(fmt::format("the node label {} {}", shown(label), syntax::label_key.demand));
  }
  if (!levels.emplace(domain, label).second) {
    throw std::invalid_argument(fmt::format("the domain {} is given twice", shown(domain)));
  }
}

}  // namespace

TopologyLevels parse_topology_levels(std::string_view text) {
  TopologyLevels levels;
  if (text.empty()) return levels;
  for (auto comma = text.find(','); comma != std::string_view::npos; comma = text.find(',')) {
    add_level(text.substr(0, comma), levels);
    text.remove_prefix(comma + 1);
  }
  add_level(text, levels);
  return levels;
}

}  // namespace jobflow::api
