// The files of lib/page, built into the plugin.
#pragma once

#include <optional>
#include <string_view>

#include "net/server.hpp"

namespace jobflow::cli::ui {

// Empty for any other path, and for all in a build without the page.
std::optional<net::ServerReply> page_file(std::string_view path, std::string_view nonce);

}  // namespace jobflow::cli::ui
