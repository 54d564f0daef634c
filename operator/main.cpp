#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>

#include "base/text.hpp"
#include "flags.hpp"
#include "replica.hpp"

namespace {

constexpr int exit_usage = 2;

int fail(int status, const std::string& cause) {
  std::fprintf(stderr, "operator: %s\n", jobflow::printable(cause).c_str());
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace jobflow;
  try {
    const auto flags = app::parse_flags(argc, argv);
    if (!flags) return EXIT_SUCCESS;
    log::configure(flags->log_level, flags->log_format);
    return app::Replica(*flags, kube::load_config(flags->cluster)).run();
  } catch (const app::UsageError& error) {
    return fail(exit_usage, std::string(error.what()) + " (see --help)");
  } catch (const std::exception& error) {
    return fail(EXIT_FAILURE, error.what());
  }
}
