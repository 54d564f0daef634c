#include "kube/fair_share.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

namespace jobflow::kube {

class FairShare::State : public std::enable_shared_from_this<State> {
 public:
  State(Limits limits, std::function<void(const std::string&)> wake) : limits_(limits), wake_(std::move(wake)) {}

  Slot take(const std::string& ns, const std::string& key);
  void pass_turn(const std::string& key);
  void leave(const std::string& key);
  void weigh(const std::string& key, std::size_t extra) { users_.at(key).tenant->second.used += extra; }
  void release(const std::string& key, std::size_t weight);

  bool has_waiting() const { return !line_.empty(); }
  bool has_waiting(const std::string& ns) const {
    const auto found = tenants_.find(ns);
    return found != tenants_.end() && !found->second.line.empty();
  }

 private:
  struct Tenant {
    std::size_t used = 0;
    std::deque<std::string> line;
  };
  using Tenants = std::map<std::string, Tenant>;

  // Known only while it waits or has a slot.
  struct User {
    Tenants::iterator tenant;
    std::size_t used = 0;  // a kept slot too
    bool waiting = false;
    bool kept = false;
  };

  using Users = std::map<std::string, User>;

  bool has_room(const Tenant& tenant) const {
    return tenant.used < limits_.per_namespace && used_ < (tenant.used == 0 ? limits_.most : limits_.shared);
  }

  void occupy(User& user) {
    ++user.used;
    ++user.tenant->second.used;
    ++used_;
  }

  void forget_if_idle(Users::iterator user);
  bool serve_next();

  const Limits limits_;
  const std::function<void(const std::string&)> wake_;
  Tenants tenants_;
  Users users_;
  std::deque<Tenants::iterator> line_;  // of the namespaces in which someone waits
  std::size_t used_ = 0;
};

class FairShare::Hold {
 public:
  Hold(std::weak_ptr<State> state, std::string user) : state_(std::move(state)), user_(std::move(user)) {}
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() {
    if (const auto state = state_.lock()) state->release(user_, weight_);
  }

  void weigh(std::size_t extra) {
    weight_ += extra;
    if (const auto state = state_.lock()) state->weigh(user_, extra);
  }

 private:
  std::weak_ptr<State> state_;
  std::string user_;
  std::size_t weight_ = 1;
};

FairShare::Slot FairShare::State::take(const std::string& ns, const std::string& key) {
  User& user = users_.try_emplace(key, User{tenants_.try_emplace(ns).first}).first->second;
  Tenant& tenant = user.tenant->second;
  if (!std::exchange(user.kept, false)) {
    // Slots go to those who wait as soon as they are free, so whoever finds room here overtakes nobody.
    if (user.used >= limits_.per_user || !has_room(tenant)) {
      if (std::exchange(user.waiting, true)) return nullptr;
      if (tenant.line.empty()) line_.push_back(user.tenant);
      tenant.line.push_back(key);
      return nullptr;
    }
    occupy(user);
  }
  return std::make_shared<Hold>(weak_from_this(), key);
}

void FairShare::State::pass_turn(const std::string& key) {
  const auto found = users_.find(key);
  if (found != users_.end() && std::exchange(found->second.kept, false)) release(key, 1);
}

void FairShare::State::leave(const std::string& key) {
  if (const auto found = users_.find(key); found != users_.end() && std::exchange(found->second.waiting, false)) {
    const Tenants::iterator tenant = found->second.tenant;
    std::erase(tenant->second.line, key);
    if (tenant->second.line.empty()) std::erase(line_, tenant);
    forget_if_idle(found);
  }
  pass_turn(key);
}

void FairShare::State::forget_if_idle(Users::iterator user) {
  const Tenants::iterator tenant = user->second.tenant;
  if (user->second.used == 0 && !user->second.waiting) users_.erase(user);
  if (tenant->second.used == 0 && tenant->second.line.empty()) tenants_.erase(tenant);
}

void FairShare::State::release(const std::string& key, std::size_t weight) {
  const auto user = users_.find(key);
  user->second.tenant->second.used -= weight;
  --user->second.used;
  --used_;
  forget_if_idle(user);
  while (serve_next()) {
  }
}

// Keeps a slot for the first in line who can have one. Its namespace then goes to the back.
bool FairShare::State::serve_next() {
  if (used_ >= limits_.most) return false;
  for (auto place = line_.begin(); place != line_.end(); ++place) {
    const Tenants::iterator tenant = *place;
    std::deque<std::string>& line = tenant->second.line;
    if (!has_room(tenant->second)) continue;
    const auto next =
        std::ranges::find_if(line, [&](const std::string& key) { return users_.at(key).used < limits_.per_user; });
    if (next == line.end()) continue;

    const std::string key = std::move(*next);
    line.erase(next);
    line_.erase(place);
    if (!line.empty()) line_.push_back(tenant);
    User& user = users_.at(key);
    user.waiting = false;
    user.kept = true;
    occupy(user);
    wake_(key);
    return true;
  }
  return false;
}

FairShare::FairShare(Limits limits, std::function<void(const std::string& user)> wake)
    : state_(std::make_shared<State>(limits, std::move(wake))) {}

FairShare::Slot FairShare::take(const std::string& ns, const std::string& user) {
  return state_->take(ns, user);
}

void FairShare::pass_turn(const std::string& user) {
  state_->pass_turn(user);
}

void FairShare::leave(const std::string& user) {
  state_->leave(user);
}

void FairShare::weigh(const Slot& slot, std::size_t extra_slots) {
  slot->weigh(extra_slots);
}

bool FairShare::has_waiting() const {
  return state_->has_waiting();
}

bool FairShare::has_waiting(const std::string& ns) const {
  return state_->has_waiting(ns);
}

}  // namespace jobflow::kube
