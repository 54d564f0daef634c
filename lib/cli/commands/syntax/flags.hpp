// The flags that several commands share.
#pragma once

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "cli/commands/syntax/parser.hpp"
#include "cli/input/files.hpp"

namespace jobflow::cli {

enum class Output : std::uint8_t { Text, Wide, Json, Name, Mermaid, Dot };

// Returns the flow's name in an argument, which may have the prefix that `kubectl get -o name` prints. Throws
// std::invalid_argument.
std::string flow_name(const std::string& argument);

// Declares the first argument, for which completion offers the names of flows.
Flag add_name(Command& command, std::string& name, const std::string& help = "The flow");
Flag add_files(Command& command, FileOptions& files);
// The first format is the default.
void add_output(Command& command, Output& output, const std::vector<std::pair<std::string, Output>>& formats);
Flag add_timeout(Command& command, std::chrono::milliseconds& timeout, const std::string& help);
void add_watch(Command& command, bool& watch, std::chrono::milliseconds& timeout);
void add_dry_run(Command& command, bool& dry_run);
// Declares --log-url. Pass its text to LogUrl::from_flag().
void add_log_url(Command& command, std::string& text);
void add_cluster_flags(Command command, ClusterOptions& where);

}  // namespace jobflow::cli
