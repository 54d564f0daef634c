// Finds the words of a command that a shell runs as its script.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace jobflow::values {

// Which program a container starts: the first of the words, or its image's entrypoint, which may be a shell.
enum class Program : bool { FirstWord, OfImage };

struct ScriptWord {
  std::size_t position = 0;
  bool is_certain = true;  // false if the words only look like a shell's arguments
};

// A shell may stand anywhere among the words, as it does behind env, timeout or tini.
std::vector<ScriptWord> find_scripts(std::span<const std::string_view> words, Program program);

}  // namespace jobflow::values
