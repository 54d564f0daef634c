// Finds the place for one flow's artifacts: the store that it names, the namespace's default, or a claim of its own.
// The record remembers the choice, so the flow keeps the store that it began with.
#pragma once

#include "controller/artifacts/artifact_stores.hpp"
#include "controller/flow_context.hpp"
#include "controller/save/record_store.hpp"

namespace jobflow::controller {

class FlowStore {
 public:
  FlowStore(const FlowContext& context, RecordStore& records, const ArtifactStores& stores)
      : context_(context), records_(records), stores_(stores) {}

  // Whether location() can be used. If not, there is an obstacle, or a pass follows once more is known.
  bool ensure();
  // Returns the name of the ArtifactStore, which is empty if the flow has a claim of its own. Returns null until the
  // choice is made, and a pass follows once it is.
  const std::string* ensure_choice();
  const model::ArtifactLocation* location() const { return location_ ? &*location_ : nullptr; }
  const std::optional<model::Note>& obstacle() const { return obstacle_; }
  // Has the next ensure() look for the flow's own claim again, since nothing watches that.
  void forget() { location_.reset(); }

 private:
  void choose();
  bool use_store(const std::string& name);
  void create_own_claim();
  void on_own_claim(const kube::Response& reply);
  // Does nothing while another request is under way, or there is no slot.
  void send(kube::Request request, std::function<void(const kube::Response&)> done);

  const FlowContext& context_;
  RecordStore& records_;
  const ArtifactStores& stores_;
  std::optional<model::ArtifactLocation> location_;
  std::optional<model::Note> obstacle_;
  Backoff failing_;
  bool busy_ = false;
};

}  // namespace jobflow::controller
