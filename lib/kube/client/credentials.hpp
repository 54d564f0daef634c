// The credentials of the moment: a token file is read again as it rotates, and an exec plugin runs when it must.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "kube/client/config.hpp"
#include "net/event_loop.hpp"

namespace jobflow::kube {

class Credentials {
 public:
  using Ready = std::function<void(const std::string& failure)>;

  // `use_key_pair` is told of each new certificate from a plugin, and throws std::runtime_error to refuse it.
  // Throws std::runtime_error for a token that a header cannot hold.
  Credentials(net::EventLoop& loop, Identity identity, std::function<void(const net::KeyPair&)> use_key_pair);

  // False while a request would have to wait for renew().
  bool ready();
  // Runs the exec plugin. Callers that wait at the same time share one run.
  [[nodiscard]] Pending renew(Ready ready);

  const ExecPlugin* plugin() const { return identity_.exec ? &*identity_.exec : nullptr; }

  // The value of the Authorization header, or empty.
  const std::string& authorization() const { return authorization_; }
  // Counts renewals, so that a late 401 does not throw away newer credentials.
  std::uint64_t generation() const { return generation_; }
  void rejected(std::uint64_t generation);

 private:
  struct Waiter;

  void use_token(const std::string& token);
  void reread_token_file();
  void run_plugin();
  void accept_plugin_output(const std::string& output);
  void wake_waiters(const std::string& failure);

  net::EventLoop& loop_;
  Identity identity_;
  std::function<void(const net::KeyPair&)> use_key_pair_;
  std::string authorization_;
  std::uint64_t generation_ = 0;
  Instant next_token_read_;
  std::chrono::sys_seconds plugin_expiry_{};
  Pending plugin_;
  std::vector<std::weak_ptr<Waiter>> waiters_;
};

}  // namespace jobflow::kube
