#include <csignal>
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

// Until the Replica takes these signals over, nothing has been done that needs finishing.
void exit_on_termination() {
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int /*signal*/) { std::_Exit(EXIT_SUCCESS); });
}

// The Replica gives them back to the default action as it goes, and they must not replace its exit status.
void block_termination() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  exit_on_termination();
  using namespace jobflow;
  try {
    const auto flags = app::parse_flags(argc, argv);
    if (!flags) return EXIT_SUCCESS;
    log::configure(flags->log_level, flags->log_format);
    app::Replica replica(*flags, kube::load_config(flags->cluster));
    const int status = replica.run();
    block_termination();
    return status;
  } catch (const app::UsageError& error) {
    return fail(exit_usage, std::string(error.what()) + " (see --help)");
  } catch (const std::exception& error) {
    return fail(EXIT_FAILURE, error.what());
  }
}
