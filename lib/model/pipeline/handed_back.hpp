// How a flow tells its parent that one of its outputs could not be made.
#pragma once

#include <string_view>

namespace jobflow::model {

// In place of the output NAME, the flow then has `NAME:error` with the cause. No output's own name has a colon.
inline constexpr std::string_view output_error_suffix = ":error";

}  // namespace jobflow::model
