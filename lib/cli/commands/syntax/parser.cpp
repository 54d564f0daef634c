#include "cli/commands/syntax/parser.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace jobflow::cli {
namespace {

// kubectl takes `-n=team` too, where CLI11 would keep the sign as part of the value.
void drop_sign(std::string& argument) {
  if (argument.size() > 3 && argument[0] == '-' && argument[1] != '-' && argument[2] == '=') argument.erase(2, 1);
}

void add_flags(const CLI::App& holder, std::vector<FlagSyntax>& flags) {
  for (const CLI::Option* option : holder.get_options()) {
    for (const std::string& name : option->get_snames()) flags.push_back({"-" + name, option->get_expected_min() > 0});
    for (const std::string& name : option->get_lnames()) flags.push_back({"--" + name, option->get_expected_min() > 0});
  }
}

void report_misuse(const CLI::App& app, const CLI::ParseError& error, const Console& console) {
  const auto commands = app.get_subcommands();
  const std::vector<std::string> extras = app.remaining(true);
  if (extras.empty()) {
    console.error(error.what());
  } else {
    const char* kind = extras.front().starts_with('-') ? "flag" : commands.empty() ? "command" : "argument";
    console.error(fmt::format("unknown {} \"{}\"", kind, extras.front()));
  }
  console.note(fmt::format("See `kubectl jobflow {}--help`.", commands.empty() ? "" : commands[0]->get_name() + ' '));
}

}  // namespace

Flag& Flag::required() {
  option_->required();
  return *this;
}

Flag& Flag::needs(Flag other) {
  option_->needs(other.option_);
  return *this;
}

Flag& Flag::only_once() {
  option_->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  return *this;
}

Flag& Flag::printable_only() {
  option_->check(
      [](const std::string& text) { return printable(text) == text ? "" : "may not hold control characters"; });
  return *this;
}

Flag& Flag::among(const std::vector<std::string>& words) {
  option_->transform(CLI::IsMember(words, CLI::ignore_case).description(""));
  return *this;
}

Flag& Flag::with_words(const std::vector<std::string>& for_true, const std::vector<std::string>& for_false) {
  std::map<std::string, bool> meanings;
  for (const std::string& word : for_true) meanings[word] = true;
  for (const std::string& word : for_false) meanings[word] = false;
  option_->transform(CLI::Transformer(meanings).description(""));
  return *this;
}

Flag Command::flag(const std::string& names, bool& value, const std::string& help) {
  return Flag(app_.add_flag(names, value, help));
}

Flag Command::option(const FlagText& text, std::function<void(const std::string&)> store) {
  const auto checked = [store = std::move(store)](const std::string& value) {
    try {
      store(value);
    } catch (const std::invalid_argument& refusal) {
      throw CLI::ValidationError(refusal.what());
    }
  };
  return Flag(app_.add_option_function<std::string>(text.names, checked, text.help)->type_name(text.type));
}

Flag Command::text(const FlagText& text, std::string& value) {
  return Flag(app_.add_option(text.names, value, text.help)->type_name(text.type));
}

Flag Command::texts(const FlagText& text, std::vector<std::string>& values) {
  CLI::Option* option = app_.add_option(text.names, values, text.help)->type_name(text.type)->take_all();
  // A flag is repeated for each value, so that an argument can follow it.
  return Flag(text.names.starts_with('-') ? option->allow_extra_args(false) : option);
}

Flag Command::in_range(const FlagText& text, std::int64_t least, std::int64_t most,
                       const std::function<void(std::int64_t)>& store) {
  return option(text, [=, name = text.names](const std::string& given) {
    const auto number = parse_integer<std::int64_t>(given);
    if (!number) throw std::invalid_argument(fmt::format("{}: \"{}\" is no whole number", name, given));
    if (*number < least || *number > most)
      throw std::invalid_argument(fmt::format("{}: {} is not in the range from {} to {}", name, given, least, most));
    store(*number);
  });
}

Command Command::one_of(const std::string& title) {
  return {*app_.add_option_group(title)->require_option(1), behaviour_};
}

struct Parser::State {
  CLI::App app{"See a JobFlow, preview an edit, and repair a failure.", "kubectl jobflow"};
  std::map<const CLI::App*, Command::Behaviour> behaviours;
};

Parser::Parser() : state_(std::make_unique<State>()) {
  CLI::App& app = state_->app;
  app.option_defaults()->take_last();
  app.fallthrough()->require_subcommand(0, 1);
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", "kubectl-jobflow " JOBFLOW_VERSION, "Show the version");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("REQUIRED", "(required)");
  app.footer("Run `kubectl jobflow COMMAND --help` for a command's flags and examples.");
}

Parser::~Parser() = default;

Command Parser::common() {
  return {state_->app, state_->behaviours[&state_->app]};
}

Command Parser::add(const std::string& name, const std::string& summary, const std::vector<std::string>& examples) {
  CLI::App* command = state_->app.add_subcommand(name, summary)->group("Commands");
  command->footer(fmt::format(
      "Examples:\n  {}\n\nEvery command also takes -n, --context, --kubeconfig, --as and --request-timeout.",
      fmt::join(examples, "\n  ")));
  return {*command, state_->behaviours[command]};
}

int Parser::run(std::vector<std::string> arguments, const ClusterOptions& where, const Console& console) {
  CLI::App& app = state_->app;
  std::ranges::for_each(arguments, drop_sign);
  std::ranges::reverse(arguments);  // as CLI11 wants them
  try {
    app.parse(arguments);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    report_misuse(app, error, console);
    return EXIT_FAILURE;
  }
  if (!app.get_subcommands().empty())
    return state_->behaviours.at(app.get_subcommands().front()).action(where, console);
  console.print(app.help());
  return EXIT_SUCCESS;
}

std::vector<CommandSyntax> Parser::syntax() const {
  const CLI::App& app = state_->app;
  std::vector<CommandSyntax> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    CommandSyntax& each = commands.emplace_back(
        CommandSyntax{command->get_name(), command->get_description(), state_->behaviours.at(command).completion});
    std::vector<const CLI::App*> holders = command->get_subcommands({});
    holders.insert(holders.end(), {command, &app});
    for (const CLI::App* holder : holders) add_flags(*holder, each.flags);
  }
  return commands;
}

}  // namespace jobflow::cli
