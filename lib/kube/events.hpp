// Sends Kubernetes Events, a few at a time. When too many of one namespace are waiting, its newest are dropped.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <deque>
#include <map>
#include <set>

#include "kube/api.hpp"
#include "kube/fair_share.hpp"

namespace jobflow::kube {

struct ObjectReference {
  std::string api_version;
  std::string kind;
  std::string ns;
  std::string name;
  std::string uid;
};

struct Event {
  bool warning = false;
  std::string reason;
  std::string action;
  std::string note;  // cut to the server's limit
};

class EventRecorder {
 public:
  EventRecorder(Api& api, Loop& loop, std::string controller, std::string instance);
  void record(const ObjectReference& regarding, const Event& event);

 private:
  void send_waiting();

  Api& api_;
  Loop& loop_;
  std::string controller_;
  std::string instance_;
  std::chrono::nanoseconds last_stamp_{};
  std::map<std::string, std::deque<std::string>> waiting_;  // bodies, by namespace
  std::size_t waiting_in_all_ = 0;
  std::set<std::string> woken_;
  Pending next_turn_;
  FairShare slots_;
};

}  // namespace jobflow::kube
