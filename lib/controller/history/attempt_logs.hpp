// Saves the end of the log of each failed or cancelled attempt of one flow, before the attempt's pods are deleted.
#pragma once

#include <list>

#include "controller/flow_context.hpp"
#include "controller/history/history_store.hpp"
#include "plan/pass/plan.hpp"

namespace jobflow::controller {

class AttemptLogs {
 public:
  using LabelOf = std::function<std::string(model::NodeId)>;

  AttemptLogs(const FlowContext& context, const RecordStore& records, const model::JobTable& jobs,
              HistoryStore& history)
      : context_(context), records_(records), jobs_(jobs), history_(history) {}

  // Call after each pass. Returns those of the plan's deletions that need not wait for a log.
  std::vector<plan::Deletion> review(const plan::Plan& plan, const LabelOf& label_of);
  bool idle() const { return saves_.empty(); }

 private:
  struct Save {
    store::AttemptHistory attempt;
    model::Time time;
    std::optional<model::JobKind> kind;  // empty if the attempt can have no pod
    Instant deadline;
    Slot slot;                       // set once it has begun
    std::optional<Instant> slow_at;  // when the read of its log moves to the slow lane
    Pending stream;
    Pending hold;
  };
  using SavePtr = std::shared_ptr<Save>;

  void add(const model::NodeRecord& node, const model::Job* job, std::optional<model::Note> failure,
           const LabelOf& label_of);
  bool must_wait(const plan::Deletion& deletion) const;
  void begin_saves();
  void find_pod(const SavePtr& save, std::string_view field_selector);
  void read_log(const SavePtr& save);
  void finish(const SavePtr& save);

  const FlowContext& context_;
  const RecordStore& records_;
  const model::JobTable& jobs_;
  HistoryStore& history_;
  std::list<SavePtr> saves_;
  // Cancelled attempts whose jobs are not deleted yet. They are kept here so that no log is saved twice.
  std::set<std::pair<model::NodeId, model::Attempt>> cancelled_;
  // When cancellations stop waiting for logs. A series of them shares one deadline, so that the delays do not add up.
  std::optional<Instant> cancel_by_;
};

}  // namespace jobflow::controller
