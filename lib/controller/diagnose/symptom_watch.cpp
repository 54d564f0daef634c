#include "controller/diagnose/symptom_watch.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace jobflow::controller {
namespace {

constexpr Duration notice_delay = std::chrono::seconds(1);
// docs/reference/limits.md states these.
constexpr std::size_t max_symptoms = 20'000;
constexpr std::size_t max_disruptions = 10'000;

constexpr std::array<std::string_view, 2> kueue_versions = {"kueue.x-k8s.io/v1beta2", "kueue.x-k8s.io/v1beta1"};

using Objects = SymptomSource::Objects;

kube::Selection selection_of(const SymptomSource& source, const std::string& ns, std::size_t version) {
  if (source.objects == Objects::Events) return {kube::core_events, ns, "", "type=Warning,reason!=FailedScheduling"};
  if (source.objects == Objects::Workloads) return {{kueue_versions.at(version), "workloads"}, ns};
  if (source.objects == Objects::PodGroups) return {{"scheduling.volcano.sh/v1beta1", "podgroups"}, ns};
  return {kube::pods, ns, source.kind->pod_job_label, "status.phase!=Succeeded"};
}

}  // namespace

SymptomWatch::SymptomWatch(const Context& context, SymptomSource source, std::string ns)
    : context_(context), source_(std::move(source)), ns_(std::move(ns)) {
  open(0);
}

void SymptomWatch::open(std::size_t version) {
  const auto on_listed = [this] {
    synced_ = true;
    notify_soon();
  };
  kube::ReflectorHandler handler{.listing =
                                     [this] {
                                       synced_ = false;
                                       symptoms_.clear();
                                       subjects_.clear();
                                     },
                                 .changed = [this](const json::Value& object) { on_changed(object, false); },
                                 .listed = [on_listed](kube::Version) { on_listed(); },
                                 .deleted = [this](const json::Value& object) { on_changed(object, true); }};
  if (source_.objects == Objects::Workloads && version + 1 < kueue_versions.size()) {
    handler.absent = [this, version] { open(version + 1); };
  } else if (source_.objects > Objects::Events) {
    handler.absent = on_listed;
  }
  reflector_ = std::make_unique<kube::Reflector>(context_.api, context_.loop, selection_of(source_, ns_, version),
                                                 std::move(handler));
}

std::optional<jobs::Symptom> SymptomWatch::read(const json::Value& object) const {
  if (source_.objects == Objects::Events) return jobs::read_event_symptom(object);
  if (source_.objects == Objects::Workloads) return jobs::read_workload_symptom(object);
  if (source_.objects == Objects::PodGroups) return jobs::read_pod_group_symptom(object);
  return jobs::read_pod_symptom(source_.kind, object);
}

void SymptomWatch::on_changed(const json::Value& object, bool deleted) {
  if (source_.objects == Objects::Pods) note_disruption(object);
  const std::string name(metadata_text(object, "name"));
  std::optional<jobs::Symptom> before;
  if (const auto known = subjects_.extract(name))
    before = std::move(symptoms_.extract({known.mapped(), name}).mapped());
  std::optional<jobs::Symptom> now = deleted || symptoms_.size() >= max_symptoms ? std::nullopt : read(object);
  if (now != before) notify_soon();
  if (!now) return;
  const std::string& subject = subjects_[name] = now->subject;
  symptoms_.emplace(std::pair(subject, name), std::move(*now));
}

void SymptomWatch::note_disruption(const json::Value& pod) {
  std::optional<jobs::Symptom> disruption = jobs::read_disruption(source_.kind, pod);
  if (!disruption) return;
  if (disruptions_.size() >= max_disruptions) {
    disruptions_.erase(std::ranges::min_element(disruptions_, {}, [](const auto& entry) { return entry.second.time; }));
  }
  jobs::Symptom& known = disruptions_[disruption->subject];
  if (known.time <= disruption->time) known = std::move(*disruption);
}

void SymptomWatch::notify_soon() {
  if (timer_ || !synced_) return;
  timer_ = context_.loop.after(notice_delay, [this] {
    timer_.reset();
    for (const auto& listener : listeners) listener.second();
  });
}

std::vector<const jobs::Symptom*> SymptomWatch::find(const std::string& subject) const {
  const auto matches = [&](const std::string& name) {
    return subject.ends_with('-') ? name.starts_with(subject) : name == subject;
  };
  std::vector<const jobs::Symptom*> found;
  for (auto each = symptoms_.lower_bound({subject, ""}); each != symptoms_.end() && matches(each->first.first);
       ++each) {
    found.push_back(&each->second);
  }
  std::ranges::stable_sort(found, {}, &jobs::Symptom::time);
  return found;
}

const jobs::Symptom* SymptomWatch::disruption_of(const model::Job& job) const {
  const auto found = disruptions_.find(job.name);
  return found != disruptions_.end() && found->second.is_about(job) ? &found->second : nullptr;
}

std::shared_ptr<SymptomWatch> SymptomWatches::open(const SymptomSource& source, const std::string& ns) {
  if (auto watch = watches_[{source, ns}].lock()) return watch;
  std::erase_if(watches_, [](const auto& entry) { return entry.second.expired(); });
  auto watch = std::make_shared<SymptomWatch>(context_, source, ns);
  watches_[{source, ns}] = watch;
  return watch;
}

}  // namespace jobflow::controller
