// Turns a container's log, which arrives in arbitrary pieces, into what `logs` prints.
#pragma once

#include <string>
#include <string_view>

#include "cli/pods/report_filter.hpp"

namespace jobflow::cli {

// Gives out whole lines only, so that those of several containers do not mix.
class LogLines {
 public:
  // `prefix` starts each line, and must be safe to show. For a terminal, colours are dropped and all other control
  // characters but tabs are spelled out. Otherwise the bytes stay as they are.
  LogLines(std::string prefix, bool for_terminal, bool has_timestamps = false);

  std::string feed(std::string_view piece);
  // Returns what is still held back, such as a last line with no line end.
  std::string finish();

 private:
  std::string format(std::string_view piece);
  std::string take_line();

  ReportFilter filter_;
  std::string prefix_;
  bool for_terminal_;
  std::string line_;
  bool after_return_ = false;
};

}  // namespace jobflow::cli
