// Answers kubectl's shell completion, in Cobra's form: a line for each candidate, and then a directive.
#pragma once

#include <string>
#include <vector>

namespace jobflow::cli {

struct FlagSyntax {
  std::string name;  // with its dashes
  bool takes_value = false;
};

struct CommandSyntax {
  std::string name;
  std::string summary;
  std::vector<FlagSyntax> flags;
};

// The last word is the one being typed, and may be empty. It never throws: a cluster that cannot be asked has no names.
std::string complete(const std::vector<CommandSyntax>& commands, std::vector<std::string> words);

}  // namespace jobflow::cli
