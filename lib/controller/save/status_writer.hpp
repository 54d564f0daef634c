// Stores a flow's status and record: coalesced, only when they differ, and only over the version that was planned on.
#pragma once

#include "controller/cache/flow_cache.hpp"
#include "controller/cache/installed_crd.hpp"
#include "plan/planner.hpp"

namespace jobflow::controller {

class StatusWriter {
 public:
  StatusWriter(const Context& context, FlowCache& flows, InstalledCrd& crd, kube::EventRecorder& events)
      : context_(context), flows_(flows), crd_(crd), events_(events) {}

  // After each pass. Writes if it is time, and else asks for a pass when it will be.
  void save(FlowState& state, const plan::Plan& plan);

 private:
  using Then = std::function<void(FlowState&)>;

  store::EncodedStatus encode(FlowState& state, const plan::Plan& plan) const;
  void write_record(FlowState& state, std::string text, bool as_annotation, Then then);
  void write_volcano_fields(FlowState& state, const std::string& text);
  void remove_annotation(FlowState& state);
  void send(FlowState& state, kube::Request request, Then landed);
  void recover(FlowState& state, const kube::Response& reply);
  void send_events(FlowState& state, std::size_t count);

  const Context& context_;
  FlowCache& flows_;
  InstalledCrd& crd_;
  kube::EventRecorder& events_;
};

}  // namespace jobflow::controller
