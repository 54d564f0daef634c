// Declares commands and their flags, and reads the arguments. CLI11 stays behind this, since it is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "cli/commands/syntax/completion.hpp"
#include "cli/render/terminal/console.hpp"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace jobflow::cli {

// A flag or an argument that has been declared.
class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_(option) {}

  Flag& required();
  Flag& needs(Flag other);
  // Without this, the last of several values counts.
  Flag& only_once();
  // Refuses control characters, which could not be sent in a header.
  Flag& printable_only();
  // Takes only these words, in upper or lower case.
  Flag& among(const std::vector<std::string>& words);
  // Names the words that may follow the `=` of a flag which needs no value.
  Flag& with_words(const std::vector<std::string>& for_true, const std::vector<std::string>& for_false);

 private:
  CLI::Option* option_;
};

// `names` are like "-o,--output", or "STEP" for an argument. `type` stands for the value in the help.
struct FlagText {
  std::string names;
  std::string type;
  std::string help;
};

// Declares the flags of one command. The variables that receive their values must outlive the parser.
class Command {
 public:
  using Action = std::function<int(const ClusterOptions&, const Console&)>;
  struct Behaviour {
    Action action;
    Completion completion;
  };

  Command(CLI::App& app, Behaviour& behaviour) : app_(app), behaviour_(behaviour) {}

  // Makes `run` the command's action, and returns the options that it will get, for flags to fill. `run` returns the
  // exit status, or throws with a message for the user.
  template <class Options>
  Options& runs(int (*run)(const Options&, const ClusterOptions&, const Console&)) {
    const auto options = std::make_shared<Options>();
    behaviour_.action = [run, options](const auto& where, const auto& console) {
      return run(*options, where, console);
    };
    return *options;
  }

  Completion& completion() { return behaviour_.completion; }

  Flag flag(const std::string& names, bool& value, const std::string& help);
  // `store` throws std::invalid_argument to refuse the value.
  Flag option(const FlagText& text, std::function<void(const std::string&)> store);
  Flag text(const FlagText& text, std::string& value);
  Flag texts(const FlagText& text, std::vector<std::string>& values);
  template <class Number>
  Flag number(const FlagText& text, Number& value, std::int64_t least = std::numeric_limits<Number>::min(),
              std::int64_t most = std::numeric_limits<Number>::max()) {
    return in_range(text, least, most, [&value](std::int64_t given) { value = static_cast<Number>(given); });
  }
  // Returns a group of flags, of which exactly one must be given.
  Command one_of(const std::string& title);

 private:
  Flag in_range(const FlagText& text, std::int64_t least, std::int64_t most,
                const std::function<void(std::int64_t)>& store);

  CLI::App& app_;
  Behaviour& behaviour_;
};

class Parser {
 public:
  Parser();
  ~Parser();
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  // Declare on the result the flags that every command takes.
  Command common();
  Command add(const std::string& name, const std::string& summary, const std::vector<std::string>& examples);

  // Parses the arguments and runs their command. `where` is read only after parsing, so flags may fill it.
  int run(std::vector<std::string> arguments, const ClusterOptions& where, const Console& console);
  std::vector<CommandSyntax> syntax() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace jobflow::cli
