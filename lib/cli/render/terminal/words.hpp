// Formats counts, lists, sizes and times for messages.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "model/spec.hpp"

namespace jobflow::cli {

// "1 step", "2 steps".
std::string count_of(std::size_t count, std::string_view noun);
// "a, b and 3 more", where `limit` is 2.
std::string name_list(std::span<const std::string> names, std::size_t limit);
// Quotes the text for a shell, unless it needs no quotes.
std::string shell_word(std::string_view text);
// "17 B", "1.5 MiB".
std::string byte_size(std::uint64_t bytes);
// Both round down to whole seconds.
std::string timestamp(model::Time time);
std::string elapsed(model::Time start, model::Time end);

}  // namespace jobflow::cli
