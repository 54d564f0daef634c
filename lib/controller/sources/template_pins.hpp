// Makes all items of a step start from one version of its JobTemplate. That version is kept in a ControllerRevision
// that the flow owns, so it outlasts both an edit of the template and a restart of the operator.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "controller/act/launch_table.hpp"
#include "controller/flow_context.hpp"
#include "controller/save/record_store.hpp"
#include "controller/sources/template_cache.hpp"

namespace jobflow::controller {

class TemplatePins {
 public:
  TemplatePins(const FlowContext& context, RecordStore& records, const LaunchTable& launches)
      : context_(context), records_(records), launches_(launches) {}

  // Whether the version that this item must start from is stored. If not, a pass follows once more is known.
  bool ensure(const model::NodeRecord& item, const model::Step& step, const Template& today);
  // Call only once ensure() has returned true for an item of the step.
  const Template& version_for(const model::Step& step) const { return pins_.at(model::node_id(step.name)).version; }
  // Why the last try failed, if the server gave an answer.
  const std::optional<model::Note>& obstacle(model::NodeId step) const { return pins_.at(step).obstacle; }

  // Notes each version in its step's record, where an approval is checked against it. Returns the steps whose version
  // is new there.
  std::set<model::NodeId> note_in_record();

 private:
  struct Pin {
    enum class State : std::uint8_t { Unknown, Absent, Stored };

    State state = State::Unknown;
    bool busy = false;
    std::string uid;
    std::string template_name;
    std::string step_settings;  // a change of the step's settings lets it take a newer version
    Template version;
    std::optional<model::Note> obstacle;
    Backoff failing;
  };

  bool must_move(const Pin& pin, const model::NodeRecord& item, const model::Step& step, const Template& today) const;
  bool has_started(model::NodeId step) const;
  std::string name_for(const model::Step& step) const;
  kube::Request next_request(const Pin& pin, const model::Step& step, const Template& today) const;
  void on_reply(Pin& pin, kube::Method method, const kube::Response& reply);

  const FlowContext& context_;
  RecordStore& records_;
  const LaunchTable& launches_;
  std::map<model::NodeId, Pin> pins_;  // by step
};

}  // namespace jobflow::controller
