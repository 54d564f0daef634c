#include "kube/client/credentials.hpp"

#include <unistd.h>

#include <stdexcept>
#include <system_error>

#include "base/base64.hpp"
#include "base/log.hpp"
#include "base/system.hpp"
#include "base/time.hpp"
#include "json/json.hpp"
#include "net/http.hpp"
#include "net/process.hpp"

namespace jobflow::kube {
namespace {

using namespace std::chrono_literals;

constexpr Duration token_file_period = 50s;
constexpr Duration plugin_timeout = 5min;  // even without a terminal, a person may be logging in with a browser

net::ProcessSpec plugin_command(const ExecPlugin& plugin) {
  const bool interactive = plugin.terminal != ExecPlugin::Terminal::Never && isatty(STDIN_FILENO) == 1;
  if (plugin.terminal == ExecPlugin::Terminal::Always && !interactive) {
    throw std::runtime_error("needs a terminal, and standard input is not one");
  }
  json::Document info;
  json::Editor spec =
      json::Editor(info).set("apiVersion", plugin.api_version).set("kind", "ExecCredential").object("spec");
  spec.set_flag("interactive", interactive);
  if (!plugin.cluster_info.empty()) spec.copy("cluster", json::parse(plugin.cluster_info));

  net::ProcessSpec command{.program = plugin.command,
                           .args = plugin.args,
                           .env = plugin.env,
                           .share_input = interactive,
                           .timeout = plugin_timeout};
  command.env.emplace_back("KUBERNETES_EXEC_INFO", json::dump(info));
  return command;
}

}  // namespace

struct Credentials::Waiter {
  Ready ready;
  Pending turn;
};

Credentials::Credentials(net::EventLoop& loop, Identity identity, std::function<void(const net::KeyPair&)> use_key_pair)
    : loop_(loop),
      identity_(std::move(identity)),
      use_key_pair_(std::move(use_key_pair)),
      next_token_read_(loop.now() + token_file_period) {
  use_token(identity_.token);
  if (identity_.token.empty() && !identity_.username.empty()) {
    authorization_ = "Basic " + encode_base64(identity_.username + ":" + identity_.password);
  }
}

bool Credentials::ready() {
  if (!identity_.token_file.empty() && loop_.now() >= next_token_read_) reread_token_file();
  return !identity_.exec || std::chrono::floor<std::chrono::seconds>(loop_.wall_time()) < plugin_expiry_;
}

Pending Credentials::renew(Ready ready) {
  const auto waiter = std::make_shared<Waiter>(Waiter{.ready = std::move(ready)});
  waiters_.push_back(waiter);
  if (!plugin_) run_plugin();
  return waiter;
}

void Credentials::rejected(std::uint64_t generation) {
  if (generation != generation_) return;
  next_token_read_ = loop_.now();
  plugin_expiry_ = {};
}

void Credentials::use_token(const std::string& token) {
  if (!net::is_valid_header("Authorization", token)) throw std::runtime_error("the token holds a control character");
  authorization_ = token.empty() ? "" : "Bearer " + token;
  ++generation_;
}

void Credentials::reread_token_file() {
  next_token_read_ = loop_.now() + token_file_period;
  try {
    const std::string token = read_trimmed_file(identity_.token_file);
    if (token.empty()) throw std::runtime_error(identity_.token_file + " is empty");
    use_token(token);
  } catch (const std::runtime_error& error) {
    log::warning("keeping the old token: {}", error.what());
  }
}

void Credentials::run_plugin() {
  try {
    plugin_ = net::run_program(loop_, plugin_command(*identity_.exec),
                               [this](const std::string& output, const std::string& failure) {
                                 try {
                                   if (failure.empty()) accept_plugin_output(output);
                                   wake_waiters(failure);
                                 } catch (const std::runtime_error& error) {
                                   wake_waiters(error.what());
                                 }
                               });
  } catch (const std::system_error& error) {
    const std::string& hint = identity_.exec->install_hint;
    wake_waiters(error.code().message() + (hint.empty() ? "" : ". " + hint));
  } catch (const std::runtime_error& error) {
    wake_waiters(error.what());
  }
}

void Credentials::accept_plugin_output(const std::string& output) {
  const json::Document credential = json::parse(output);
  if (json::text(json::at(credential, "apiVersion")) != identity_.exec->api_version) {
    throw std::runtime_error("did not print an ExecCredential of " + identity_.exec->api_version);
  }
  const auto field = [&](std::string_view key) { return std::string(json::text(json::at(credential, "status", key))); };
  const net::KeyPair pair{field("clientCertificateData"), field("clientKeyData")};
  if (field("token").empty() && pair.empty()) throw std::runtime_error("gave neither a token nor a certificate");
  const std::string expiry_text = field("expirationTimestamp");
  const auto expiry = expiry_text.empty() ? std::chrono::sys_seconds::max() : parse_time(expiry_text);
  if (!expiry) throw std::runtime_error("gave an expirationTimestamp that is not a time");

  if (pair != identity_.key_pair) use_key_pair_(pair);
  identity_.key_pair = pair;
  use_token(field("token"));
  plugin_expiry_ = *expiry;
}

// Each waiter gets a turn of its own, as any of them may destroy the client.
void Credentials::wake_waiters(const std::string& failure) {
  plugin_.reset();
  const std::string cause =
      failure.empty() ? "" : fmt::format("credential plugin {}: {}", identity_.exec->command, failure);
  for (const auto& wanted : std::exchange(waiters_, {})) {
    if (const auto waiter = wanted.lock()) {
      waiter->turn = loop_.after(Duration::zero(), [ready = std::move(waiter->ready), cause] { ready(cause); });
    }
  }
}

}  // namespace jobflow::kube
