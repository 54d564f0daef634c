#include "controller/controller.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "controller/flow_metrics.hpp"
#include "controller/reconciler.hpp"
#include "controller/save/template_status.hpp"
#include "kube/work_queue.hpp"

namespace jobflow::controller {
namespace {

constexpr Duration kind_poll_interval = std::chrono::seconds(3);
constexpr Duration drain_poll_interval = std::chrono::milliseconds(20);

bool has_block(const FlowState& state, std::string_view reason = {}) {
  return state.record && std::ranges::any_of(state.record->steps, [&](const model::StepRecord& step) {
           return step.block && (reason.empty() || step.block->note.reason == reason);
         });
}

}  // namespace

class Controller::Parts {
 public:
  Parts(kube::Api& api, Loop& loop, net::NetworkProbe& network, Options options)
      : context_(api, loop, std::move(options)),
        queue_(loop, "jobflow", [this](const std::string& uid) { work(uid); }),
        crd_(context_, [this] { on_crd_changed(); }),
        templates_(context_, {.defined = [this](const auto& ns, const auto& name) { on_template(ns, name); },
                              .written = [this](const auto& ns, const auto& name) { template_status_.check(ns, name); },
                              .listed = [this] { begin_if_ready(); }}),
        jobs_(context_,
              {.jobs_changed = [this](const std::string& owner) { stir(owner); },
               .job_progressed = [this](const std::string& owner) { stir_at_leisure(owner); },
               .template_used = [this](const auto& ns, const auto& name) { template_status_.check(ns, name); },
               .listed = [this] { on_kinds_changed(); }}),
        flows_(context_, {.changed = [this](const std::string& uid) { stir(uid); },
                          .leaving = [](FlowState& state) { flow_metrics::count_as(state, std::nullopt); },
                          .listed = [this] { begin_if_ready(); },
                          .watching = [this] { crd_.check(); }}),
        template_status_(context_, templates_, jobs_),
        reconciler_(context_, flows_, jobs_, templates_, crd_, network) {
    context_.schedule = [this](const std::string& uid, Duration delay) { schedule(uid, delay); };
    flow_metrics::declare();
    poll_kinds();
  }

  // The caches of a standby may be behind the last writes of the leader before it.
  void lead(std::function<bool()> still_leading) {
    context_.still_leading = std::move(still_leading);
    for (WatchSet* watch : watches()) watch->relist();
  }

  void drain(std::function<void()> done) {
    reconciler_.drain();
    for (auto& [uid, state] : flows_.all()) {
      if (state.saving.dirty_since) queue_.add(uid);
    }
    await_drained(std::move(done));
  }

  bool synced() { return crd_.dialect() && std::ranges::all_of(watches(), &WatchSet::synced); }
  bool has_template(std::string_view ns, std::string_view name) { return templates_.find(ns, name) != nullptr; }

 private:
  std::vector<WatchSet*> watches() {
    std::vector<WatchSet*> all = {&flows_.watch(), &templates_.watch()};
    for (const model::JobKind kind : jobs::all_kinds) all.push_back(&jobs_.watch(kind));
    return all;
  }

  void begin_if_ready() {
    if (acting_ || !context_.still_leading || !crd_.dialect() || !std::ranges::all_of(watches(), &WatchSet::current))
      return;
    acting_ = true;
    log::info("running {} flows", flows_.all().size());
    template_status_.start();
    for (const auto& [uid, state] : flows_.all()) queue_.add(uid);
    for (const auto& [uid, jobs] : jobs_.by_owner()) queue_.add(uid);
  }

  void stir(const std::string& uid) {
    FlowState* state = flows_.find(uid);
    if (state != nullptr && acting_ && !state->stirred_at) state->stirred_at = context_.loop.now();
    schedule(uid, Duration::zero());
  }

  void stir_at_leisure(const std::string& uid) {
    const FlowState* state = flows_.find(uid);
    state == nullptr || state->awaits_live_job ? stir(uid) : schedule(uid, state->leisure());
  }

  void schedule(const std::string& uid, Duration delay) {
    const FlowState* state = flows_.find(uid);
    queue_.add(uid, state == nullptr ? delay : std::max(delay, reconciler_.pace(*state)));
  }

  void work(const std::string& uid) {
    if (context_.still_leading && !acting_) return;
    FlowState* state = flows_.find(uid);
    blocked_.erase(uid);
    if (state != nullptr && state->managed() && acting_) {
      reconciler_.reconcile(*state);
      if (has_block(*state)) blocked_.insert(uid);
      return;
    }
    if (state != nullptr) {
      flow_metrics::count_as(*state, std::nullopt);
      state->probes.reset();
    }
    // No pass will record these, and no watch will ever remove them.
    jobs_.drop_unwatched(uid);
  }

  // An empty namespace stands for all.
  void retry_blocked(std::string_view ns) {
    for (const std::string& uid : blocked_) {
      FlowState* state = flows_.find(uid);
      if (state == nullptr || (!ns.empty() && state->flow.meta.ns != ns)) continue;
      state->retry_blocked = true;
      stir(uid);
    }
  }

  void on_template(const std::string& ns, const std::string& name) {
    template_status_.check(ns, name);
    retry_blocked(ns);
  }

  void on_kinds_changed() {
    retry_blocked("");
    warn_of_mismatch();
    begin_if_ready();
  }

  void on_crd_changed() {
    if (crd_.dialect() == store::Dialect::Stock) {
      log::warning(
          "Volcano's stock JobFlow CRD is installed. It drops this operator's own fields and conditions, and "
          "limits the size of a flow; apply manifests/volcano/crds to get them");
    }
    warn_of_mismatch();
    for (auto& [uid, state] : flows_.all()) {
      // What was stored may have been pruned since.
      if (acting_) state.saving.status = state.saving.annotation = {};
      if (state.flow.lost_additions) flows_.refresh(state, [](FlowState& /*read*/) {});
      queue_.add(uid);
    }
    begin_if_ready();
  }

  void warn_of_mismatch() {
    const bool mismatch = crd_.dialect() == store::Dialect::Standard && jobs_.watch(model::JobKind::Volcano).served();
    if (std::exchange(mismatched_, mismatch) || !mismatch) return;
    log::warning(
        "this cluster serves Volcano Jobs, but the installed JobFlow CRD keeps status.conditions as a list, "
        "which vcctl and Volcano's jobflow controller cannot read; apply manifests/volcano/crds instead");
  }

  // Templates become Volcano Jobs as soon as those are served. Other kinds matter only to a step that waits for one.
  void poll_kinds() {
    const bool awaited = std::ranges::any_of(blocked_, [this](const std::string& uid) {
      const FlowState* state = flows_.find(uid);
      return state != nullptr && has_block(*state, kind_not_served);
    });
    for (const model::JobKind kind : jobs::all_kinds) {
      if (awaited || kind == model::JobKind::Volcano) jobs_.watch(kind).look_again();
    }
    kind_timer_ = context_.loop.after(kind_poll_interval, [this] { poll_kinds(); });
  }

  void await_drained(std::function<void()> done) {
    drain_timer_ = context_.loop.after(drain_poll_interval, [this, done = std::move(done)] {
      const bool drained = std::ranges::all_of(flows_.all(), [](const auto& entry) {
        const FlowState& state = entry.second;
        return !state.managed() || (state.saving.idle() && state.activity.creates.empty());
      });
      drained ? done() : await_drained(done);
    });
  }

  Context context_;
  kube::WorkQueue queue_;
  InstalledCrd crd_;
  TemplateCache templates_;
  JobCache jobs_;
  FlowCache flows_;
  TemplateStatus template_status_;
  Reconciler reconciler_;
  std::set<std::string> blocked_;  // flows with a blocked step
  bool acting_ = false;
  bool mismatched_ = false;
  Pending kind_timer_;
  Pending drain_timer_;
};

Controller::Controller(kube::Api& api, Loop& loop, net::NetworkProbe& network, Options options)
    : parts_(std::make_unique<Parts>(api, loop, network, std::move(options))) {}

Controller::~Controller() = default;

void Controller::lead(std::function<bool()> still_leading) {
  parts_->lead(std::move(still_leading));
}

void Controller::drain(std::function<void()> done) {
  parts_->drain(std::move(done));
}

bool Controller::synced() const {
  return parts_->synced();
}

bool Controller::has_template(std::string_view ns, std::string_view name) const {
  return parts_->has_template(ns, name);
}

}  // namespace jobflow::controller
