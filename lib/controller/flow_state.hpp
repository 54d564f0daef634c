// All that the controller holds of one flow.
#pragma once

#include <algorithm>
#include <set>

#include "controller/cache/watch_set.hpp"
#include "kube/events.hpp"
#include "store/status_codec.hpp"

namespace jobflow::controller {

class FlowProbes;

// What the server holds in one place, the status or the record annotation, as far as is known.
struct StoredText {
  std::optional<std::size_t> hash;           // of the text that this process wrote
  std::optional<std::uint64_t> fingerprint;  // of what it found there
};

struct Saving {
  struct Write {
    std::int64_t sequence = 0;
    model::Revision revision = 0;
  };

  model::Revision stored = 0;
  std::optional<store::WriteMark> mark;  // of the stored record
  std::optional<Write> attempt;          // the last write, until it is known to have landed
  std::int64_t last_sequence = 0;
  StoredText status;
  StoredText annotation;
  bool has_annotation = false;

  bool busy = false;  // a write, or the read after a failed one, is under way
  bool urgent = false;
  std::optional<Instant> dirty_since;
  Instant not_before;
  std::uint32_t failures = 0;
  std::vector<model::Condition> conditions;  // as last encoded
  std::vector<kube::Event> events;           // sent once the status that they speak of is stored

  bool idle() const { return !busy && !dirty_since; }
};

// The requests that a flow has under way for its jobs.
struct Activity {
  std::multiset<std::string> creates;  // the names of their jobs
  std::size_t deletes = 0;
  std::size_t reads = 0;
  std::set<std::string> sought;  // recorded jobs that no cache holds
  Instant paused_until;          // the server could not be reached
  std::uint32_t failures = 0;
  bool deleting_flow = false;
  bool more_to_send = false;  // the limit on requests under way held some back
};

struct FlowState {
  model::Flow flow;
  kube::Version version = 0;  // the newest seen or written
  Epoch seen = 0;
  bool gone = false;  // a reply has said so, ahead of the watch

  // Until the first pass, each new version of the flow replaces these.
  bool planned = false;
  std::optional<model::Record> record;
  std::unique_ptr<model::VolcanoStatus> volcano;  // only while there is no record
  std::string unreadable;                         // why the stored record cannot be used

  bool left_alone = false;  // and an Event has said why
  Saving saving;
  Activity activity;
  std::shared_ptr<FlowProbes> probes;
  bool retry_blocked = false;    // something that a block waits for may have come
  bool awaits_live_job = false;  // a step may start while its target runs
  Instant next_pass;
  std::optional<Instant> stirred_at;       // the oldest news that has not led to all its starts yet
  std::optional<model::Phase> counted_as;  // in the metrics

  const std::string& uid() const { return flow.meta.uid; }
  std::string name() const { return flow.meta.ns + "/" + flow.meta.name; }
  // How long news that starts nothing may wait, to share a pass with other news.
  Duration leisure() const {
    using namespace std::chrono_literals;
    return std::clamp<Duration>(200us * flow.spec.steps.size(), 20ms, 500ms);
  }
  bool managed() const {
    const std::string& manager = flow.spec.managed_by;
    return !gone && !flow.meta.deleting && (manager.empty() || manager == model::operator_name);
  }
};

}  // namespace jobflow::controller
