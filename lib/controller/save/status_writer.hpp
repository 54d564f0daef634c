// Writes one flow's status and record. It gathers changes into few writes, sends none if nothing differs, and makes
// each conditional on the flow's last known resourceVersion.
#pragma once

#include "controller/cache/flow_cache.hpp"
#include "controller/cache/installed_crd.hpp"
#include "controller/save/flow_events.hpp"

namespace jobflow::controller {

class StatusWriter {
 public:
  enum class Urgency : std::uint8_t {
    Usual,
    Soon,     // readers should see it now
    Awaited,  // a start or a cancellation waits for it
  };

  StatusWriter(const FlowContext& context, CachedFlow& cached, FlowCache& flows, InstalledCrd& crd, FlowEvents& events)
      : context_(context), cached_(cached), flows_(flows), crd_(crd), events_(events) {}

  // Call after each pass.
  void note_change(Urgency urgency);
  // Writes if it is time, and else asks for a pass when it will be. `is_settled` says that the pass has asked for
  // nothing whose answer could change the status.
  void save(const std::function<model::Status()>& describe, bool is_settled);
  void give_up() { changed_since_.reset(); }

  bool busy() const { return busy_; }
  bool has_been_refused() const { return failures_ != 0 || refused_bytes_ != 0; }
  bool idle() const { return !busy_ && !changed_since_; }

 private:
  std::optional<RecordStore::Write> next_write(const model::Status& status);
  void send(RecordStore::Write write, const Slot& slot);
  void on_landed(const RecordStore::Write& write, kube::Version version, std::size_t events);
  void on_failed(const RecordStore::Write& write, const kube::Response& reply, const Slot& slot);

  const FlowContext& context_;
  CachedFlow& cached_;
  FlowCache& flows_;
  InstalledCrd& crd_;
  FlowEvents& events_;

  std::optional<Instant> changed_since_;
  Instant not_before_;
  // The server has found a write of this size too large, while the rest of the flow had that size.
  std::size_t refused_bytes_ = 0;
  std::size_t flow_bytes_when_refused_ = 0;
  std::uint32_t failures_ = 0;
  Urgency urgency_ = Urgency::Usual;
  bool busy_ = false;  // a write, or the read after a failed one, is under way
  // If the record is kept in an annotation, writes of that and of the status take turns.
  bool status_is_next_ = false;
};

}  // namespace jobflow::controller
