// Prints the ends of logs that the operator has saved, for attempts whose pods are gone.
#pragma once

#include <string>

#include "cli/pods/log_printer.hpp"
#include "store/history_entry.hpp"

namespace jobflow::cli {

// Replaces invalid UTF-8 by U+FFFD, since a log may hold any bytes and may be cut anywhere.
std::string as_utf8(std::string_view bytes);

// Returns the last `count` lines, or all for a negative count.
std::string_view tail_of(std::string_view log, std::int64_t count);

// What each line of a log starts with.
enum class Prefix : bool { None, Name };

// Returns false if no log of the wanted container was saved.
bool print_saved_log(const store::AttemptHistory& saved, const std::string& name, Prefix prefix,
                     const LogsOptions& options, const Console& console);

struct SavedFlow {
  std::string name;
  std::string root_uid;
};
// Prints the last saved attempt, or the wanted one, of each step and item that `path` names. An empty path names all.
// It reads only history, also for sub-flows, and returns false if it finds no log.
bool print_saved_logs(Cluster& cluster, const SavedFlow& flow, const std::string& path, const LogsOptions& options,
                      const Console& console);

}  // namespace jobflow::cli
