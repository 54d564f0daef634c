// Asks the API server whether it serves a resource. A 404 for the resource itself may have come from a proxy.
#pragma once

#include "kube/api.hpp"
#include "kube/resource.hpp"

namespace jobflow::kube {

// Passes true to `done` only if the server's discovery lists lack the resource, which must not be of the core group.
[[nodiscard]] Pending confirm_absent(Api& api, Resource resource, std::function<void(bool absent)> done);

}  // namespace jobflow::kube
