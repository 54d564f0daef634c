// Asks the API server whether it serves a resource. A 404 for the resource itself may have come from a proxy.
#pragma once

#include "kube/api.hpp"
#include "kube/resource.hpp"

namespace jobflow::kube {

// For a resource outside the core group. `done` is told true only if the server's own lists of what it serves lack it.
[[nodiscard]] Pending confirm_absent(Api& api, Resource resource, std::function<void(bool absent)> done);

}  // namespace jobflow::kube
