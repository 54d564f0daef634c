#include "net/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

#include <array>
#include <csignal>
#include <system_error>

namespace jobflow::net {
namespace {

namespace asio = boost::asio;

constexpr std::size_t max_output = std::size_t{1} << 20U;
constexpr Duration exit_poll = std::chrono::milliseconds(5);

std::vector<std::string> environment_of(const ProcessSpec& command) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  for (const auto& [name, value] : command.env) {
    const std::string prefix = name + "=";
    std::erase_if(variables, [&](const std::string& variable) { return variable.starts_with(prefix); });
    variables.push_back(prefix + value);
  }
  return variables;
}

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const ProcessSpec& command, int output) {
  std::vector<std::string> args = command.args;
  args.insert(args.begin(), command.program);
  std::vector<std::string> variables = environment_of(command);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (!command.share_input) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // Asio's sockets would otherwise stay open in the child.
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t child = 0;
  const int error = posix_spawnp(&child, command.program.c_str(), &actions, nullptr, null_terminated(args).data(),
                                 null_terminated(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command.program);
  return child;
}

class Process : public std::enable_shared_from_this<Process> {
 public:
  Process(EventLoop& loop, ProgramEnded ended) : loop_(loop), pipe_(loop.context()), ended_(std::move(ended)) {}
  ~Process() { kill(); }

  void start(const ProcessSpec& command) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot open a pipe");
    pipe_.assign(ends[0]);
    const asio::posix::stream_descriptor write_end(loop_.context(), ends[1]);
    child_ = spawn(command, ends[1]);
    deadline_ = loop_.after(command.timeout, [this] { finish("did not finish in time"); });
    read();
  }

 private:
  void read() {
    // The block outlives this object for as long as Asio may write to it.
    const auto block = std::make_shared<std::array<char, 4096>>();
    pipe_.async_read_some(asio::buffer(*block),
                          [wanted = weak_from_this(), block](const boost::system::error_code& end, std::size_t size) {
                            if (const auto self = wanted.lock()) self->take({block->data(), size}, end.failed());
                          });
  }

  void take(std::string_view bytes, bool last) {
    if (child_ == 0) return;
    output_ += bytes;
    if (output_.size() > max_output) return finish("wrote more than 1 MiB");
    if (last) return await_exit();
    read();
  }

  void await_exit() {
    int status = 0;
    if (waitpid(child_, &status, WNOHANG) == 0) {
      poll_ = loop_.after(exit_poll, [this] { await_exit(); });
      return;
    }
    child_ = 0;
    if (WIFSIGNALED(status)) return finish(fmt::format("was ended by signal {}", WTERMSIG(status)));
    finish(status == 0 ? "" : fmt::format("exited with status {}", WEXITSTATUS(status)));
  }

  void kill() {
    if (child_ == 0) return;
    if (::kill(child_, SIGKILL) == 0) waitpid(child_, nullptr, 0);
    child_ = 0;
  }

  void finish(const std::string& failure) {
    const auto self = shared_from_this();
    kill();
    deadline_.reset();
    poll_.reset();
    ended_(output_, failure);
  }

  EventLoop& loop_;
  asio::posix::stream_descriptor pipe_;
  ProgramEnded ended_;
  pid_t child_ = 0;
  std::string output_;
  Pending deadline_;
  Pending poll_;
};

}  // namespace

Pending run_program(EventLoop& loop, const ProcessSpec& command, ProgramEnded ended) {
  const auto process = std::make_shared<Process>(loop, std::move(ended));
  process->start(command);
  return process;
}

}  // namespace jobflow::net
