// Answers kubectl's shell completion, in Cobra's form: a line for each candidate, and then a directive.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/cluster/cluster.hpp"

namespace jobflow::cli {

struct FlowView;
struct StepView;

using FlowParts = std::function<std::vector<std::string>(const FlowView&)>;

std::vector<std::string> all_steps(const FlowView& flow);
FlowParts steps_where(bool (*test)(const StepView&));

// What is offered for a command's arguments.
struct Completion {
  const kube::Resource* names = nullptr;  // the kind whose names are offered for the first argument
  std::string name_flag;                  // if set, this flag takes the name, in place of the first argument
  FlowParts parts;                        // gives the candidates for the second argument
  bool repeats = false;                   // later arguments are like the second
  bool ends_with_path = false;            // the third argument is a file or a folder
};

struct FlagSyntax {
  std::string name;  // with its dashes
  bool takes_value = false;
};

struct CommandSyntax {
  std::string name;
  std::string summary;
  Completion completion;
  std::vector<FlagSyntax> flags;
};

// The last word is the one being typed, and may be empty. It never throws: a cluster that cannot be asked has no names.
std::string complete(const std::vector<CommandSyntax>& commands, std::vector<std::string> words);

}  // namespace jobflow::cli
