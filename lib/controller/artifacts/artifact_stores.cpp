#include "controller/artifacts/artifact_stores.hpp"

#include <fmt/format.h>

#include "base/log.hpp"

namespace jobflow::controller {
namespace {

// Nothing watches claims, so one that is replaced or deleted is noticed this late.
constexpr Duration claim_read_interval = std::chrono::minutes(1);

}  // namespace

void ArtifactStores::start() {
  watch_ = std::make_unique<WatchSet>(
      context_, store_resource, "", WatchSet::Need::Optional,
      WatchHandler{.changed = [this](const json::Value& object, Epoch epoch) { on_changed(object, epoch); },
                   .deleted =
                       [this](const json::Value& object) {
                         const std::string ns(metadata_text(object, "namespace"));
                         stores_.erase({ns, std::string(metadata_text(object, "name"))});
                         changed_(ns);
                       },
                   .listed = [this](const Listed& list) { on_listed(list); }});
}

void ArtifactStores::poll(bool looks_for_crd) {
  if (watch_ && looks_for_crd) watch_->look_again();
  for (CachedStore& cached : std::views::values(stores_)) read_claim(cached);
}

const CachedStore* ArtifactStores::find(const std::string& ns, const std::string& name) const {
  const auto found = stores_.find({ns, name});
  return found == stores_.end() ? nullptr : &found->second;
}

std::vector<const CachedStore*> ArtifactStores::in_namespace(const std::string& ns) const {
  std::vector<const CachedStore*> found;
  for (auto each = stores_.lower_bound({ns, ""}); each != stores_.end() && each->first.first == ns; ++each)
    found.push_back(&each->second);
  return found;
}

CachedStore* ArtifactStores::find_same(const store::ArtifactStore& store) {
  const auto found = stores_.find({store.ns, store.name});
  return found != stores_.end() && found->second.store.uid == store.uid ? &found->second : nullptr;
}

void ArtifactStores::on_changed(const json::Value& object, Epoch epoch) {
  store::ArtifactStore store = store::read_artifact_store(object);
  CachedStore& cached = stores_[{store.ns, store.name}];
  if (cached.store.uid != store.uid) cached = {};
  cached.seen = epoch;
  if (kube::version_of(object) <= cached.version) return;
  cached.version = kube::version_of(object);
  cached.status = store::read_artifact_store_status(object);
  cached.store = std::move(store);
  if (cached.store.claim_name.empty()) cached.location = cached.store.location;
  read_claim(cached);
  changed_(cached.store.ns);
}

void ArtifactStores::on_listed(const Listed& list) {
  std::erase_if(stores_, [&](const auto& entry) {
    return list.lacks(entry.first.first, entry.second.seen, entry.second.version);
  });
}

void ArtifactStores::read_claim(CachedStore& cached) {
  if (cached.store.claim_name.empty() || context_.loop.now() < cached.next_claim_read) return;
  cached.next_claim_read = Instant::max();
  context_.send(
      {.target = kube::claims.object(cached.store.ns, cached.store.claim_name)},
      [this, store = cached.store](const kube::Response& reply) {
        CachedStore* known = find_same(store);
        if (known == nullptr) return;
        const json::Document claim = object_in(reply);
        const bool is_there = kube::version_of(claim) != 0 && metadata_text(claim, "deletionTimestamp").empty();
        known->next_claim_read = context_.loop.now() + (is_there ? claim_read_interval : Duration::zero());
        if (!reply.ok() && !reply.not_found() && reply.code != 403) return;

        const auto before = std::pair(known->location, known->claim_problem);
        known->location.reset();
        known->claim_problem = {};
        if (is_there) {
          store::add_claim(known->location.emplace(store.location), claim);
        } else {
          known->claim_problem = {"ClaimNotFound", fmt::format("Its claim {} cannot be used: {}", store.claim_name,
                                                               reply.ok() ? "it is being deleted" : reply.message())};
        }
        if (before != std::pair(known->location, known->claim_problem)) changed_(store.ns);
      });
}

void ArtifactStores::report(const CachedStore& cached, const model::Note& problem, store::FolderTimes folders) {
  store::ArtifactStoreStatus status{cached.store.generation, cached.location ? problem : cached.claim_problem,
                                    cached.status.since, std::move(folders)};
  if (!cached.location && status.problem.reason.empty()) return;
  if (!status.since || status.problem.reason.empty() != cached.status.problem.reason.empty())
    status.since = std::chrono::floor<std::chrono::seconds>(context_.now());
  if (status == cached.status || std::exchange(find_same(cached.store)->is_writing, true)) return;
  context_.send({.method = kube::Method::Patch,
                 .target = store_resource.object(cached.store.ns, cached.store.name, "status"),
                 .body = store::artifact_store_status_patch(status, cached.version),
                 .content_type = kube::media::json_patch,
                 .accept = kube::media::metadata_only,
                 .priority = kube::Priority::Background},
                [this, store = cached.store](const kube::Response& reply) {
                  if (CachedStore* known = find_same(store)) known->is_writing = false;
                  if (reply.code >= 400 && reply.code != 409 && !reply.not_found())
                    log::warning("{}/{}: cannot write the store's status: {}", store.ns, store.name, reply.message());
                  changed_(store.ns);
                });
}

}  // namespace jobflow::controller
