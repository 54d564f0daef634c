// Kubernetes Events, sent at the lowest priority and dropped when too many wait.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "kube/api.hpp"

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
  Api& api_;
  Loop& loop_;
  std::string controller_;
  std::string instance_;
  std::chrono::nanoseconds last_stamp_{};
  std::shared_ptr<std::size_t> waiting_ = std::make_shared<std::size_t>(0);
};

}  // namespace jobflow::kube
