// Shares a few slots for requests fairly between namespaces, and between the users (such as flows) within each.
#pragma once

#include <functional>
#include <memory>
#include <string>

namespace jobflow::kube {

// A user that finds no free slot joins a line, in which only its key is stored. When its turn comes, a slot is reserved
// for it and it is woken. So a user need not build a request until that can be sent.
class FairShare {
 public:
  struct Limits {
    std::size_t per_user;
    std::size_t per_namespace;
    std::size_t shared;  // by all namespaces
    // Past `shared`, and up to this many, a namespace that has no slot still gets one, so slow ones cannot starve it.
    std::size_t most;
  };

  // A slot is free again once the last copy of its Slot is gone.
  class Hold;
  using Slot = std::shared_ptr<Hold>;

  // `wake` must not call this FairShare before it returns.
  FairShare(Limits limits, std::function<void(const std::string& user)> wake);

  // Returns null, and puts the user in line, if no slot is free for it. A user must always name the same namespace.
  Slot take(const std::string& ns, const std::string& user);
  // Call this after each wake-up. It frees the slot that was reserved for the user, unless the user has taken it.
  void pass_turn(const std::string& user);

  // Like pass_turn(), but also takes the user out of the line.
  void leave(const std::string& user);

  // Makes a slot count as `extra_slots` more toward its namespace's limit, until it is free again.
  static void weigh(const Slot& slot, std::size_t extra_slots);

  bool has_waiting() const;
  bool has_waiting(const std::string& ns) const;

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace jobflow::kube
