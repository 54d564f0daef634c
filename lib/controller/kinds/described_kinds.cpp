#include "controller/kinds/described_kinds.hpp"

#include <fmt/format.h>

#include "jobs/described/description.hpp"
#include "store/fields.hpp"

namespace jobflow::controller {
namespace {

using json::at;

constexpr kube::Resource kind_resource{model::flow_group_version, "jobkinds"};
constexpr std::string_view invalid_kind = "InvalidJobKind";

std::string name_for(const model::JobKind& kind) {
  return fmt::format("{}.{}", kind->plural, kind.group());
}

model::Note not_served(const model::JobKind& kind) {
  return {std::string(model::waiting::kind_not_served),
          fmt::format("The cluster does not serve the kind {} ({}); install its CRD", kind->kind, kind->api_version)};
}

// `served` is the server's list of the resources of that API version.
model::Note judge(const model::JobKind& kind, const json::Value& served) {
  for (const json::Value& resource : json::items(at(served, "resources"))) {
    if (json::text(at(resource, "name")) != kind->plural || json::text(at(resource, "kind")) != kind->kind) continue;
    if (json::is_true(at(resource, "namespaced"))) return {};
    return {std::string(invalid_kind),
            fmt::format("JobKind {}: spec.kind: Invalid value: \"{}\": the kind is not namespaced", name_for(kind),
                        kind->kind)};
  }
  return not_served(kind);
}

}  // namespace

DescribedKinds::DescribedKinds(const Context& context, std::function<void()> changed)
    : context_(context), changed_(std::move(changed)) {
  if (context.options.namespaces.empty()) start();
}

void DescribedKinds::start() {
  if (reflector_) return;
  reflector_ = std::make_unique<kube::Reflector>(
      context_.api, context_.loop, kube::Selection{kind_resource},
      kube::ReflectorHandler{.listing =
                                 [this] {
                                   unlisted_ = {std::views::keys(entries_).begin(), std::views::keys(entries_).end()};
                                 },
                             .changed = [this](const json::Value& object) { on_changed(object); },
                             .listed = [this](kube::Version) { on_listed(); },
                             .deleted =
                                 [this](const json::Value& object) {
                                   entries_.erase(std::string(metadata_text(object, "name")));
                                   changed_();
                                 },
                             .absent =
                                 [this] {
                                   is_absent_ = true;
                                   if (!synced_ || !entries_.empty()) on_listed();
                                 },
                             .failed =
                                 [this](const kube::Response& reply) {
                                   if (synced_ || reply.code != 403 || !refusal_.empty()) return;
                                   refusal_ = reply.message();
                                   changed_();
                                 }});
}

void DescribedKinds::poll(bool looks_for_crd) {
  if (looks_for_crd && std::exchange(is_absent_, false)) reflector_->relist();
  for (auto& [name, entry] : entries_) {
    const bool may_change = !entry.problem || (looks_for_crd && !entry.problem->reason.empty());
    if (may_change) ask_server(name, entry);
    if (entry.problem) write_status(name, entry);
  }
}

void DescribedKinds::on_changed(const json::Value& object) {
  const std::string name(metadata_text(object, "name"));
  unlisted_.erase(name);
  const model::JobKind kind = jobs::read_job_kind(object);
  const auto [found, is_new] = entries_.try_emplace(name, Entry{kind});
  Entry& entry = found->second;
  entry.generation = json::integer(at(object, "metadata", "generation")).value_or(0);
  entry.shown = {"Unknown"};
  for (const json::Value& ready : json::items(at(object, "status", "conditions"))) {
    if (json::integer(at(ready, "observedGeneration")) != entry.generation) continue;
    const bool is_ready = json::text(at(ready, "status")) == "True";
    entry.shown =
        is_ready ? model::Note() : model::Note{store::text_at(ready, "reason"), store::text_at(ready, "message")};
  }
  const bool is_same_version = entry.kind == kind && entry.kind->api_version == kind->api_version;
  if (!is_new && is_same_version && *entry.kind->description == *kind->description) return;
  entry.kind = kind;
  if (!is_same_version) entry.problem.reset();
  if (!entry.problem) return ask_server(name, entry);
  changed_();
}

void DescribedKinds::on_listed() {
  for (const std::string& name : std::exchange(unlisted_, {})) entries_.erase(name);
  synced_ = true;
  refusal_.clear();
  changed_();
}

void DescribedKinds::ask_server(const std::string& name, Entry& entry) {
  if (std::exchange(entry.is_asking, true)) return;
  const std::string api_version = entry.kind->api_version;
  context_.send({.target = "/apis/" + api_version}, [this, name, api_version](const kube::Response& reply) {
    const auto found = entries_.find(name);
    if (found == entries_.end()) return;
    Entry& asked = found->second;
    asked.is_asking = false;
    if (asked.kind->api_version != api_version || (!reply.ok() && reply.code != 404)) return;
    if (std::exchange(asked.problem, judge(asked.kind, object_in(reply))) != asked.problem) changed_();
  });
}

void DescribedKinds::write_status(const std::string& name, Entry& entry) {
  if (entry.shown == *entry.problem || !context_.leading()) return;
  entry.shown = *entry.problem;
  const bool is_ready = entry.shown.reason.empty();
  json::Writer out;
  out.object("status", [&] {
    out.list("conditions", [&] {
      store::write_condition(out, {"Ready", is_ready, is_ready ? model::Note{"Ready"} : entry.shown, context_.now()},
                             entry.generation);
    });
  });
  context_.send({.method = kube::Method::Patch,
                 .target = kind_resource.object("", name, "status"),
                 .body = out.finish(),
                 .content_type = kube::media::merge_patch,
                 .priority = kube::Priority::Background},
                [this, name](const kube::Response& reply) {
                  const bool may_pass = reply.code == 0 || reply.code >= 500;
                  if (may_pass && entries_.contains(name)) entries_.at(name).shown = {"Unknown"};
                });
}

const DescribedKinds::Entry* DescribedKinds::entry_for(const model::JobKind& kind) const {
  const auto found = entries_.find(name_for(kind));
  return found != entries_.end() && found->second.kind == kind ? &found->second : nullptr;
}

bool DescribedKinds::knows(const model::JobKind& kind) const {
  const Entry* entry = entry_for(kind);
  return !refusal_.empty() || (synced_ && (entry == nullptr || entry->problem));
}

const model::JobKind* DescribedKinds::find(const model::JobKind& kind) const {
  const Entry* entry = entry_for(kind);
  return entry != nullptr && entry->problem && entry->problem->reason != invalid_kind ? &entry->kind : nullptr;
}

std::optional<model::Note> DescribedKinds::obstacle(const model::JobKind& kind) const {
  const std::string reason(model::waiting::kind_not_described);
  const Entry* entry = entry_for(kind);
  if (!refusal_.empty()) return model::Note{reason, "The operator cannot read JobKinds: " + refusal_};
  if (entry == nullptr)
    return model::Note{
        reason, fmt::format("There is no JobKind {}; ask the cluster's administrator to add it", name_for(kind))};
  if (entry->kind->api_version != kind->api_version) {
    return model::Note{reason, fmt::format("The JobKind {} describes {}, and not {}", name_for(kind),
                                           entry->kind->api_version, kind->api_version)};
  }
  if (!entry->problem) return not_served(kind);
  return entry->problem->reason.empty() ? std::nullopt : entry->problem;
}

}  // namespace jobflow::controller
