// Shares a few slots fairly between namespaces, and between the users within one.
#pragma once

#include <functional>
#include <memory>
#include <string>

namespace jobflow::kube {

// A user that finds no slot joins a line, which costs only its key. When its turn comes, a slot is kept for it and it
// is woken. So it makes its request only once that can leave.
class FairShare {
 public:
  struct Limits {
    std::size_t per_user;
    std::size_t per_namespace;
    std::size_t shared;  // by all namespaces
    std::size_t most;    // past `shared`, a namespace that has no slot still gets one, since others may be slow
  };

  // It is free again once the last copy is gone.
  class Hold;
  using Slot = std::shared_ptr<Hold>;

  // `wake` must not call back at once.
  FairShare(Limits limits, std::function<void(const std::string& user)> wake);

  // Null if the user has to wait. A user belongs to one namespace.
  Slot take(const std::string& ns, const std::string& user);
  // To be called after each wake-up: frees the slot that was kept for the user, unless it took that.
  void pass_turn(const std::string& user);

  // Also takes the user out of the line.
  void leave(const std::string& user);

  // Makes a slot count as more, toward its namespace's limit, until it is free again.
  static void weigh(const Slot& slot, std::size_t extra_slots);

  bool has_waiting() const;
  bool has_waiting(const std::string& ns) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace jobflow::kube
