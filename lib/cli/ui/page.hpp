// Serves the files of lib/page, which are built into the plugin.
#pragma once

#include <optional>
#include <string_view>

#include "net/server.hpp"

namespace jobflow::cli::ui {

// Returns nothing for a path that is not one of the page's files, and always in a build without the page.
std::optional<net::ServerReply> page_file(std::string_view path, std::string_view nonce);

}  // namespace jobflow::cli::ui
