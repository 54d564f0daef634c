// Sums up a flow or a schedule as one row of the page's lists, in JSON.
#pragma once

#include "json/json.hpp"

namespace jobflow::cli::ui {

std::string summarize_flow(const json::Value& object);
std::string summarize_schedule(const json::Value& object);

}  // namespace jobflow::cli::ui
