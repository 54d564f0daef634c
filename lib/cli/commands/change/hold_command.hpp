// `suspend`, `stop` and `resume`, which the web view offers too.
#pragma once

#include "cli/commands/syntax/flags.hpp"

namespace jobflow::cli {

struct HoldOptions {
  enum class Action : std::uint8_t { Suspend, Stop, Resume };
  Action action = Action::Suspend;
  std::string name;
  const json::Value* shown = nullptr;  // if set, no other version of the flow is changed
};
int run_hold(const HoldOptions& options, const ClusterOptions& where, const Console& console);

}  // namespace jobflow::cli
