// The ends of logs that the operator has saved, for attempts whose pods are gone.
#pragma once

#include <string>

#include "cli/pods/log_printer.hpp"
#include "store/history_entry.hpp"

namespace jobflow::cli {

// With U+FFFD for each byte that is no UTF-8, since a log may hold any, and is cut anywhere.
std::string as_utf8(std::string_view bytes);

// Its last lines, or all for a negative count.
std::string_view tail_of(std::string_view log, std::int64_t count);

// False if it has no log of the wanted container. `prefix` must be safe to show.
bool print_saved_log(const store::AttemptHistory& saved, const std::string& name, const std::string& prefix,
                     const LogsOptions& options, const Console& console);

struct SavedFlow {
  std::string name;
  std::string root_uid;
};
// Goes by history alone, through any sub-flows. Prints the last saved attempt, or the wanted one, of each step and item
// that `path` names. An empty path names all. False if there is none.
bool print_saved_logs(Cluster& cluster, const SavedFlow& flow, const std::string& path, const LogsOptions& options,
                      const Console& console);

}  // namespace jobflow::cli
