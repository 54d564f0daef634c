// The `suspend`, `stop` and `resume` commands. They have a header because the web view runs them too.
#pragma once

#include "cli/commands/syntax/flags.hpp"

namespace jobflow::cli {

struct HoldOptions {
  enum class Action : std::uint8_t { Suspend, Stop, Resume };
  Action action = Action::Suspend;
  std::string name;
  const json::Value* shown = nullptr;  // if set, the write fails unless the flow still has this spec
};
int run_hold(const HoldOptions& options, const ClusterOptions& where, const Console& console);

}  // namespace jobflow::cli
