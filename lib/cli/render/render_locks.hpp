// Renders who holds locks and who waits for them, for `get`.
#pragma once

#include <string>

#include "cli/cluster/lock_users.hpp"
#include "cli/render/terminal/style.hpp"

namespace jobflow::cli {

// The text is empty if there are no locks.
std::string render_locks(const Locks& locks, const Style& style);

}  // namespace jobflow::cli
