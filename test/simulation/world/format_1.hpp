// Puts flows and jobs into the stored format 1, as the first release would have left them.
#pragma once

#include "simulation/world/store.hpp"

namespace jobflow::simulation {

void rewrite_in_format_1(Store& store);

}  // namespace jobflow::simulation
