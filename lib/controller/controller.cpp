#include "controller/controller.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/log.hpp"
#include "controller/artifacts/sweeper.hpp"
#include "controller/reconciler.hpp"
#include "controller/save/template_status.hpp"
#include "kube/work_queue.hpp"
#include "store/load_flow.hpp"

namespace jobflow::controller {
namespace {

constexpr Duration poll_interval = std::chrono::seconds(3);
constexpr std::uint32_t polls_between_looks_for_our_kinds = 3;
constexpr Duration drain_poll_interval = std::chrono::milliseconds(20);
// The garbage collector removes the jobs of a deleted flow one by one, and each look at them is a walk of all.
constexpr Duration orphan_delay = std::chrono::seconds(1);
// A new reconciler begins with a walk of the whole flow.
constexpr std::size_t max_steps_to_replan_cheaply = 50;

}  // namespace

class Controller::Parts {
 public:
  Parts(kube::Api& api, Loop& loop, net::NetworkProbe& network, Options options)
      : queue_(loop, "jobflow", [this](const FlowKey& key) { work(key); }),
        context_(api, loop, std::move(options), [this](const FlowKey& key, Duration delay) { queue_.add(key, delay); }),
        crd_(context_, [this] { on_crd_changed(); }),
        templates_(context_, {.defined = [this](const auto& ns, const auto& name) { on_template(ns, name); },
                              .written = [this](const auto& ns, const auto& name) { template_status_.check(ns, name); },
                              .listed = [this] { begin_if_ready(); }}),
        flows_(context_, {.changed = [this](const FlowKey& key) { tell(key, &Reconciler::on_change); },
                          .leaving = [this](const FlowKey& key) { on_flow_leaving(key); },
                          .listed = [this] { begin_if_ready(); },
                          .watching = [this] { crd_.check(); }}),
        jobs_(context_, flows_.watch(),
              {.jobs_changed = [this](const FlowKey& owner) { tell(owner, &Reconciler::on_change); },
               .job_progressed = [this](const FlowKey& owner) { tell(owner, &Reconciler::on_job_progress); },
               .item_succeeded = [this](const FlowKey& owner) { tell(owner, &Reconciler::on_item_success); },
               .template_used = [this](const auto& ns, const auto& name) { template_status_.check(ns, name); },
               .listed = [this] { on_kinds_changed(); },
               .locks_changed = [this](const FlowKey& owner, const model::Job& job) { locks_.note_job(owner, job); },
               .pod_disowned = [this](const json::Value& pod) { release(pod); },
               .find_success = [this](const std::string& uid) { return pods_.success_of(uid); }}),
        template_status_(context_, templates_, jobs_),
        events_(api, loop, std::string(model::operator_name), context_.options.instance),
        probes_(context_, network),
        symptoms_(context_),
        pods_(context_, jobs_),
        full_namespaces_(loop),
        results_(context_, [this](const std::string& ns) { sweeper_.note_change(ns); }),
        schedules_(context_, events_, [this](const FlowKey& key) { return history_.is_ready_for_deletion(key); }),
        config_maps_(context_),
        stores_(context_, [this](const std::string& ns) { sweeper_.note_change(ns); }),
        sweeper_(context_, {flows_, jobs_, results_, stores_}, stores_),
        kinds_(context_, [this] { on_kinds_changed(); }),
        releaser_(context_),
        locks_(context_),
        history_(context_, flows_) {
    flows_.pass_children_to(jobs_.handler_for(model::JobKind::Flow));
    flow_metrics::declare();
    poll();
  }

  // The caches of a standby may be behind the last writes of the leader before it.
  void lead(std::function<bool()> still_leading) {
    context_.still_leading = std::move(still_leading);
    for (WatchSet* watch : watches()) watch->relist();
  }

  void drain(std::function<void()> done) {
    services_.draining = true;
    schedules_.drain();
    for (const auto& [key, reconciler] : reconcilers_) {
      if (!reconciler.idle()) queue_.add(key);
    }
    await_drained(std::move(done));
  }

  bool synced() { return crd_.layout() && std::ranges::all_of(watches(), &WatchSet::synced); }
  DescribedKinds& kinds() { return kinds_; }
  bool has_template(std::string_view ns, std::string_view name) { return templates_.find(ns, name) != nullptr; }

 private:
  std::vector<WatchSet*> watches() {
    std::vector<WatchSet*> all = {&templates_.watch()};
    // That of all flows is among these.
    for (const model::JobKind& kind : model::built_in_kinds()) all.push_back(&jobs_.watch(kind));
    // An operator whose rights are those of an older release runs every flow that has no sub-flow.
    if (templates_.flow_template_watch().refusal().empty()) all.push_back(&templates_.flow_template_watch());
    return all;
  }

  void begin_if_ready() {
    if (acting_ || !context_.still_leading || !crd_.layout() || !std::ranges::all_of(watches(), &WatchSet::current))
      return;
    acting_ = true;
    log::info("running {} flows", flows_.all().size());
    template_status_.start();
    results_.start();
    schedules_.start();
    stores_.start();
    history_.start();
    start_locks();
    for (const auto& [key, cached] : flows_.all()) queue_.add(key);
    for (const auto& [key, jobs] : jobs_.by_owner()) queue_.add(key);
  }

  void start_locks() {
    bool some_have_waited = false;
    for (const auto& [key, cached] : flows_.all()) {
      const model::Record* record = cached.managed() ? cached.records.find_record() : nullptr;
      if (record != nullptr && rejoin_locks(locks_, key, *record)) some_have_waited = true;
    }
    locks_.start(some_have_waited);
  }

  void release(const json::Value& pod) {
    releaser_.release(metadata_text(pod, "namespace"), std::string(metadata_text(pod, "name")),
                      std::string(metadata_text(pod, "uid")));
  }

  // No pass will ever record the jobs of this flow.
  void let_go(const FlowKey& key) {
    reconcilers_.erase(key);
    if (acting_) {
      locks_.note_listed(key);
      locks_.leave_all(key);
      for (const model::Job& job : jobs_.of(key).all()) {
        if (job.is_held && job.presence == model::Presence::Deleting)
          releaser_.release(namespace_of(key), job.name, job.uid);
        // Its folders are in use until it has stopped.
        if (job.started && !job.started->artifacts.empty()) sweeper_.note_change(std::string(namespace_of(key)));
      }
    }
    jobs_.release_kinds(key);
    jobs_.drop_unwatched(key);
  }

  void tell(const FlowKey& key, void (Reconciler::*news)()) {
    if (const auto found = reconcilers_.find(key); found != reconcilers_.end()) return (found->second.*news)();
    const CachedFlow* cached = flows_.find(key);
    queue_.add(key, cached != nullptr && cached->managed() ? Duration::zero() : orphan_delay);
  }

  void work(const FlowKey& key) {
    if (context_.still_leading && !acting_) return;
    // Even if the pass throws.
    const Pending end_of_turn(nullptr, [&](void*) { context_.lanes.pass_turn(key); });
    CachedFlow* cached = flows_.find(key);
    awaiting_.erase(key);
    if (cached == nullptr || !cached->managed() || !acting_) {
      if (cached != nullptr) cached->phase_count.clear();
      return let_go(key);
    }
    Reconciler& reconciler = reconcilers_.try_emplace(key, services_, *cached).first->second;
    reconciler.reconcile();
    if (reconciler.starter().awaits_template() || reconciler.starter().awaits_kind() || reconciler.follows_kinds())
      awaiting_.insert(key);
    const bool is_spare = reconcilers_.size() > context_.options.kept_reconcilers &&
                          cached->flow.spec.steps.size() <= max_steps_to_replan_cheaply &&
                          std::ranges::none_of(cached->flow.spec.steps, &model::Step::fans_out);
    if (is_spare && reconciler.at_rest()) reconcilers_.erase(key);
  }

  // An empty namespace stands for all.
  void retry_blocked(std::string_view ns) {
    const FlowKey prefix = ns.empty() ? "" : flow_key(ns, "");
    for (auto key = awaiting_.lower_bound(prefix); key != awaiting_.end() && key->starts_with(prefix); ++key) {
      tell(*key, &Reconciler::retry_blocked);
    }
  }

  void on_flow_leaving(const FlowKey& key) {
    reconcilers_.erase(key);
    history_.note_flow_gone(key);
    const model::Record* record = flows_.find(key)->records.find_record();
    if (acting_ && record != nullptr && record->flow().extension(model::extension::artifact_store) != nullptr)
      sweeper_.note_leaving(key);
  }

  void on_template(const std::string& ns, const std::string& name) {
    template_status_.check(ns, name);
    retry_blocked(ns);
    const FlowKey prefix = flow_key(ns, "");
    // Each flow that has had a pass has a table of jobs.
    const auto& owners = jobs_.by_owner();
    for (auto each = owners.lower_bound(prefix); each != owners.end() && each->first.starts_with(prefix); ++each) {
      const CachedFlow* cached = flows_.find(each->first);
      if (cached != nullptr && std::ranges::count(cached->flow.spec.steps, name, &model::Step::template_name) > 0)
        tell(each->first, &Reconciler::on_template);
    }
  }

  void on_kinds_changed() {
    retry_blocked("");
    begin_if_ready();
  }

  void on_crd_changed() {
    if (const std::string_view warning = crd_.layout()->warning(); !warning.empty()) log::warning("{}", warning);
    for (auto& [key, cached] : flows_.all()) {
      if (acting_) cached.records.forget_contents();
      if (store::may_read_differently(cached.flow)) read_again(key, cached.flow.meta);
      queue_.add(key);
    }
    begin_if_ready();
  }

  void read_again(const FlowKey& key, const model::Metadata& flow) {
    context_.send({.target = flow_resource.object(flow.ns, flow.name), .priority = kube::Priority::Background},
                  [this, key](const kube::Response& reply) { flows_.take_reply(key, reply); });
  }

  // Templates become Volcano Jobs as soon as those are served. Other kinds matter only to a step that waits for one.
  void poll_kinds() {
    const bool awaited = std::ranges::any_of(awaiting_, [this](const FlowKey& key) {
      const auto found = reconcilers_.find(key);
      return found != reconcilers_.end() && found->second.starter().awaits_kind();
    });
    if (awaited) jobs_.look_again();
    jobs_.watch(model::JobKind::Volcano).look_again();
  }

  // The server publishes a new schema a while after it starts to use it, and a watch goes on under the old one for a
  // moment. So neither is trusted while a flow waits for its fields.
  void poll_crd() {
    if (!acting_) return;
    for (const auto& [key, cached] : flows_.all()) {
      if (!cached.managed() || !crd_.layout()->obstacle(cached.flow)) continue;
      crd_.check();
      if (cached.flow.schema.stock && !crd_.layout()->is_stock()) read_again(key, cached.flow.meta);
    }
  }

  // Volcano's controller manager can come or go at any time, but is never there without the CRD of its Jobs.
  void poll_volcano() {
    if (!crd_.layout() || !crd_.layout()->depends_on_volcano()) return;
    if (jobs_.watch(model::JobKind::Volcano).served() || !crd_.layout()->warning().empty()) crd_.check();
  }

  void poll() {
    poll_kinds();
    poll_crd();
    const bool looks_for_our_kinds = ++polls_ % polls_between_looks_for_our_kinds == 0;
    if (looks_for_our_kinds) {
      poll_volcano();
      results_.poll();
      schedules_.poll();
      history_.poll();
      templates_.flow_template_watch().look_again();
    }
    stores_.poll(looks_for_our_kinds);
    kinds_.poll(looks_for_our_kinds);
    releaser_.poll();
    if (acting_ && !services_.draining) sweeper_.poll();
    poll_timer_ = context_.loop.after(poll_interval, [this] { poll(); });
  }

  void await_drained(std::function<void()> done) {
    drain_timer_ = context_.loop.after(drain_poll_interval, [this, done = std::move(done)] {
      if (std::ranges::all_of(std::views::values(reconcilers_), &Reconciler::idle) && results_.idle() &&
          history_.idle())
        return done();
      await_drained(done);
    });
  }

  kube::WorkQueue queue_;
  Context context_;
  InstalledCrd crd_;
  TemplateCache templates_;
  FlowCache flows_;
  JobCache jobs_;
  TemplateStatus template_status_;
  kube::EventRecorder events_;
  ProbeSources probes_;
  SymptomWatches symptoms_;
  JobPodWatch pods_;
  FullNamespaces full_namespaces_;
  ResultStore results_;
  Schedules schedules_;
  ConfigMapWatches config_maps_;
  ArtifactStores stores_;
  Sweeper sweeper_;
  DescribedKinds kinds_;
  PodReleaser releaser_;
  Locks locks_;
  HistoryStore history_;
  Services services_{context_,  flows_,           jobs_,    templates_, crd_,         events_, probes_,  symptoms_,
                     pods_,     full_namespaces_, results_, schedules_, config_maps_, stores_, sweeper_, kinds_,
                     releaser_, locks_,           history_};
  std::map<FlowKey, Reconciler> reconcilers_;
  std::set<FlowKey> awaiting_;  // flows with a step that waits for a template, or that follow kinds
  bool acting_ = false;
  std::uint32_t polls_ = 0;
  Pending poll_timer_;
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

std::optional<model::JobKind> Controller::describe(const model::JobKind& kind) const {
  const model::JobKind* found = parts_->kinds().find(kind);
  return found != nullptr ? std::optional(*found) : std::nullopt;
}

std::string Controller::why_unusable(const model::JobKind& kind) const {
  const auto obstacle = parts_->kinds().knows(kind) ? parts_->kinds().obstacle(kind) : std::nullopt;
  return obstacle ? obstacle->message : "";
}

void Controller::watch_kinds() {
  parts_->kinds().start();
}

bool Controller::has_template(std::string_view ns, std::string_view name) const {
  return parts_->has_template(ns, name);
}

}  // namespace jobflow::controller
