// The flows, by UID. It never goes back behind this process's own writes.
#pragma once

#include <unordered_map>

#include "controller/flow_state.hpp"
#include "validate/validate.hpp"

namespace jobflow::controller {

class FlowCache {
 public:
  struct Listener {
    std::function<void(const std::string& uid)> changed;
    std::function<void(FlowState&)> leaving;
    std::function<void()> listed;
    std::function<void()> watching;
  };

  FlowCache(const Context& context, Listener listener);

  WatchSet& watch() { return watch_; }
  std::unordered_map<std::string, FlowState>& all() { return flows_; }
  FlowState* find(const std::string& uid);
  // Whether a request that was planned for this generation should still leave.
  std::function<bool()> while_unchanged(const FlowState& state);
  // Reads the flow from the server, since the watch may be behind. `done` follows if the flow is still known.
  void refresh(const FlowState& state, std::function<void(FlowState&)> done);

  // Tells this process's writes from those of others.
  const std::string& writer() const { return writer_; }

 private:
  void on_changed(const json::Value& object, Epoch epoch);
  void on_listed(const Listed& list);
  void update(FlowState& state, const json::Value& object);
  void remove(const std::string& uid);

  const Context& context_;
  Listener listener_;
  const validate::ValidationOptions validation_;
  const std::string writer_;
  std::unordered_map<std::string, FlowState> flows_;
  std::unordered_map<std::string, std::string> uid_by_name_;
  WatchSet watch_;
};

}  // namespace jobflow::controller
