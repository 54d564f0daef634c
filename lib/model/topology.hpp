// Which node label stands for each topology domain.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

namespace jobflow::model {

// The domains, from the broadest to the narrowest.
inline constexpr std::array<std::string_view, 7> topology_domains = {"region", "zone", "datacenter", "block",
                                                                     "rack",   "host", "numa"};

using TopologyLevels = std::map<std::string, std::string, std::less<>>;

}  // namespace jobflow::model
