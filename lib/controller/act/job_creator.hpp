// Sends the create of each job, and follows it until it is known whether the job exists.
#pragma once

#include <list>
#include <map>

#include "controller/act/full_namespaces.hpp"
#include "controller/act/launch_table.hpp"
#include "controller/cache/job_cache.hpp"
#include "controller/flow_context.hpp"
#include "controller/save/record_store.hpp"
#include "controller/services.hpp"

namespace jobflow::controller {

class JobCreator {
 public:
  // The right to send one create.
  struct Turn {
    Slot slot;
    Instant wanted_since;
    bool in_refused_lane = false;
    std::vector<std::string> late_values;  // the outputs and item values in the job, which no validation has seen
  };

  // `lost` is called for a node whose create got no clear answer, so that its job may yet appear.
  JobCreator(const FlowContext& context, Services& services, RecordStore& records, LaunchTable& launches,
             std::function<void(model::NodeId)> lost)
      : context_(context),
        records_(records),
        flows_(services.flows),
        cache_(services.jobs),
        full_(services.full_namespaces),
        launches_(launches),
        lost_(std::move(lost)) {}

  // Returns nothing if the server cannot take the job now, and a turn without a slot if other flows come first. In both
  // cases the flow gets another pass later.
  std::optional<Turn> take_turn(const model::NodeRecord& node, const model::JobKind& kind, Instant wanted_since);
  // If `edited_child` is set, this patches that child flow in place of creating a job.
  void send(const model::NodeRecord& node, jobs::Rendered rendered, const model::Job* edited_child, Turn turn);

  // Blocks the node for a while.
  void refuse(const model::NodeRecord& node, model::Note why);
  // Fails the node's next attempt without creating a job.
  void give_up(const model::NodeRecord& node, model::Note why, model::PodFailure pods = {});

  bool idle() const { return in_flight_ == 0; }
  // Whether a create that got no answer may yet land.
  bool may_have_unseen_jobs() const { return context_.now() < unseen_until_; }
  Instant unseen_until() const { return unseen_until_; }
  bool has_no_timers() const { return timers_.empty(); }

 private:
  struct Create {
    model::Job job;  // as it was rendered
    std::int64_t generation;
    Turn turn;  // without its slot
    bool is_edit;
  };
  using CreatePtr = std::shared_ptr<const Create>;
  // A create whose reply was unclear, and whose job was then not found.
  struct Absent {
    CreatePtr create;
    std::optional<model::Note> refusal;
    Slot slot;
  };

  // Nodes that compete for the slots of one `parallelism` give the same value.
  model::NodeId slots_of(const model::NodeRecord& node) const;
  void refuse_create(const model::NodeRecord& node, const model::JobKind& kind, const model::Note& why);
  void on_reply(const CreatePtr& create, const kube::Response& reply, const Slot& slot);
  // Reads the job after an unclear reply, to learn whether it exists and is ours. `refusal` applies if it does not
  // exist.
  void verify(const CreatePtr& create, const std::optional<model::Note>& refusal, const Slot& slot,
              std::uint32_t tries);
  // A job that is not there may have been made, and then collected because its flow was deleted. So its create is sent
  // again only once the flow is known to exist. A flow can be large, so many creates share one read.
  void conclude_once_flow_is_read(Absent absent);
  void read_flow();
  // Ends the create. If there is neither a job nor a refusal, the server was not reached, and the node tries again.
  void conclude(const Create& create, const std::optional<model::Note>& refusal, const Slot& slot);
  // Whether the attempt has its job already, perhaps from an earlier create that seemed lost.
  bool has_turned_up(const Create& create) const;
  void after(Duration delay, std::function<void()> action);

  const FlowContext& context_;
  RecordStore& records_;
  FlowCache& flows_;
  JobCache& cache_;
  FullNamespaces& full_;
  LaunchTable& launches_;
  std::function<void(model::NodeId)> lost_;
  std::list<Pending> timers_;
  std::vector<Absent> await_flow_;
  Instant unseen_until_;
  std::map<model::NodeId, model::Time> last_created_;  // by `slots_of`, and only once a bare pod was refused there
  Instant next_flow_read_;
  std::uint32_t failed_flow_reads_ = 0;
  Backoff unreachable_;
  std::uint32_t in_flight_ = 0;
  // While this is set, nodes that were refused before try again in the slow lane, `refused_creates`.
  bool last_create_was_refused_ = false;
};

}  // namespace jobflow::controller
