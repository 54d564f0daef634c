// URLs of API resources.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "json/json.hpp"

namespace jobflow::kube {

struct Resource {
  std::string_view api_version;  // "v1" or "batch/v1"
  std::string_view plural;

  // An empty namespace means all of them, or a cluster-scoped resource. Arguments are escaped.
  std::string collection(std::string_view ns) const;
  std::string object(std::string_view ns, std::string_view name, std::string_view subresource = {}) const;
};

inline constexpr Resource pods{"v1", "pods"};
inline constexpr Resource config_maps{"v1", "configmaps"};
inline constexpr Resource claims{"v1", "persistentvolumeclaims"};
inline constexpr Resource core_events{"v1", "events"};

// Appends one query parameter to `target`, and escapes it.
std::string with_query(std::string target, std::string_view key, std::string_view value);

// The request target for the last lines of a container's log. Past `most_bytes` the server cuts off their end.
std::string end_of_log(std::string_view ns, std::string_view pod, std::string_view container, std::size_t lines,
                       std::size_t most_bytes);

// An object's resourceVersion as a number, or 0. Versions can be compared only within one resource.
using Version = std::uint64_t;
Version version_of(const json::Value& object);

}  // namespace jobflow::kube
