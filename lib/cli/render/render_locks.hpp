// Who holds locks and who waits, for `get`.
#pragma once

#include <string>

#include "cli/cluster/lock_users.hpp"
#include "cli/render/terminal/style.hpp"

namespace jobflow::cli {

// Empty if there are none.
std::string render_locks(const Locks& locks, const Style& style);

}  // namespace jobflow::cli
