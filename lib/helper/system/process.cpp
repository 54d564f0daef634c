#include "helper/system/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <optional>
#include <system_error>

#include "helper/system/file.hpp"

namespace jobflow::helper {
namespace {

constexpr int killed_by_signal = 128;

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a signal handler can reach nothing else.
volatile std::sig_atomic_t running_child = 0;

void forward(int signal) {
  const int saved = errno;
  // A closed log raises SIGPIPE in the helper, which is nothing that the command has done.
  if (running_child > 0 && signal != SIGCHLD && signal != SIGPIPE) kill(running_child, signal);
  errno = saved;
}

void set_handler(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  sigaction(signal, &action, nullptr);
}

void forward_all_signals() {
  for (int signal = 1; signal < NSIG; ++signal) {
    const bool is_own_fault = signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE;
    if (!is_own_fault) set_handler(signal, forward);
  }
}

pid_t spawn(std::vector<std::string> command, int output, int in_place_of) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  if (in_place_of >= 0) posix_spawn_file_actions_adddup2(&files, output, in_place_of);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  // sigfillset() leaves out two signals of glibc's own, which the command would then ignore.
  sigset_t all;
  std::memset(&all, 0xFF, sizeof(all));
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error = posix_spawnp(&child, command.at(0).c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command.front());
  return child;
}

// Gives the exit code if `child` is among those that have ended.
std::optional<int> reap(pid_t child) {
  int status = 0;
  for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended == child) return WIFEXITED(status) ? WEXITSTATUS(status) : killed_by_signal + WTERMSIG(status);
  }
  return std::nullopt;
}

// Only what is there now, since a child that the command has left behind may keep the pipe open and print for ever.
bool pass_on(const File& pipe, const OutputTap& listener) {
  int waiting = 0;
  if (ioctl(pipe.descriptor(), FIONREAD, &waiting) != 0 || waiting == 0) return false;
  listener.take(pipe.read(static_cast<std::size_t>(waiting)));
  return true;
}

// A process that the command has left behind, such as `tee`, may still pass on what the command has printed. One that
// merely holds the pipe open must not hold up the step for long.
void pass_on_rest(const File& pipe, const OutputTap& listener) {
  using namespace std::chrono;
  const auto deadline = steady_clock::now() + 2s;
  while (pipe.descriptor() >= 0) {
    const auto rest = static_cast<int>(ceil<milliseconds>(deadline - steady_clock::now()).count());
    pollfd watched{pipe.descriptor(), POLLIN, 0};
    if (rest <= 0 || (poll(&watched, 1, rest) > 0 && !pass_on(pipe, listener))) return;
  }
}

}  // namespace

int run_process(const std::vector<std::string>& command, const OutputTap& listener) {
  std::array<int, 2> ends = {-1, -1};
  if (listener.descriptor >= 0 && pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "pipe");
  File pipe(ends[0]);
  File write_end(ends[1]);

  // A signal that comes before the command exists waits for it.
  sigset_t blocked;
  sigfillset(&blocked);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  forward_all_signals();
  const pid_t child = spawn(command, write_end.descriptor(), listener.descriptor);
  running_child = child;
  write_end.close();

  // SIGCHLD is let in only during the wait, so that none is missed just before it.
  sigset_t none;
  sigemptyset(&none);
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGCHLD);
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  std::optional<int> exit_code;
  while (!(exit_code = reap(child))) {
    pollfd watched{pipe.descriptor(), POLLIN, 0};
    if (ppoll(&watched, 1, nullptr, &none) > 0 && !pass_on(pipe, listener)) pipe.close();
  }
  running_child = 0;
  exit_on_termination();
  pass_on_rest(pipe, listener);
  return *exit_code;
}

void end_other_processes() {
  if (getpid() != 1) return;
  kill(-1, SIGKILL);
  // A child that runs as another user may outlast the signal, so this does not wait for long.
  constexpr int most_looks = 1000;
  for (int looks = 0; looks < most_looks;) {
    const pid_t ended = waitpid(-1, nullptr, WNOHANG);
    if (ended < 0) return;
    if (ended == 0) looks += 1 + poll(nullptr, 0, 1);
  }
}

void exit_on_termination() {
  set_handler(SIGTERM, [](int signal) { _exit(killed_by_signal + signal); });
}

}  // namespace jobflow::helper
