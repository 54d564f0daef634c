#include "controller/artifacts/sweeper.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "controller/act/full_namespaces.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;

kube::Resource sweep_jobs() {
  return resource_of(model::JobKind::Batch);
}

}  // namespace

void Sweeper::note_leaving(const FlowKey& flow) {
  const std::string ns(namespace_of(flow));
  for (auto& [root, folders] : folders_written_by(sources_, flow)) left_behind_[ns][root].merge(folders);
  note_change(ns);
}

void Sweeper::poll() {
  if (!leading_since_) leading_since_ = context_.now();
  if (!stores_.synced()) return;
  std::vector<std::string> due;
  for (const auto& [ns, time] : next_looks_) {
    if (time <= context_.now()) due.push_back(ns);
  }
  for (const std::string& ns : due) look_at(ns);
}

void Sweeper::look_again(const std::string& ns, model::Time time) {
  model::Time& next = next_looks_.try_emplace(ns, time).first->second;
  next = std::min(next, time);
}

void Sweeper::look_at(const std::string& ns) {
  next_looks_.erase(ns);
  FolderSurvey survey = survey_folders(sources_, ns, *leading_since_ - 10min);
  std::erase_if(sweeps_, [&](const auto& entry) {
    return entry.first.first == ns && !survey.stores.contains(entry.first.second);
  });
  if (survey.is_behind || (!survey.doubt.empty() && !survey.stores.empty())) look_again(ns, {});
  if (survey.is_behind) return;

  WrittenFolders left_behind = std::move(left_behind_[ns]);
  left_behind_.erase(ns);
  for (auto& [root, store] : survey.stores) {
    store.use.written.merge(left_behind[root]);
    const auto [entry, is_new] = sweeps_.try_emplace({ns, root});
    Sweep& sweep = entry->second;
    if (is_new && store.cached != nullptr) sweep.ledger = FolderLedger(store.cached->status.folders);
    if (survey.doubt.empty()) {
      advance(entry->first, sweep, store);
    } else {
      sweep.ledger.keep_all(store.use);
    }
    if (store.cached == nullptr) continue;
    const model::Note doubt{"UseUnknown", "Nothing is deleted while " + survey.doubt};
    stores_.report(*store.cached, survey.doubt.empty() ? sweep.problem : doubt, sweep.ledger.to_store());
  }
}

void Sweeper::advance(const Key& key, Sweep& sweep, const SurveyedStore& store) {
  const model::Time now = context_.now();
  const model::Duration keep_for =
      std::max(least_keep_for, store.cached != nullptr ? store.cached->store.keep_for : model::Duration());
  sweep.ledger.update(store.use, now);
  if (const auto next = sweep.ledger.next_due(keep_for, now)) look_again(key.first, *next);
  if (sweep.busy || (store.cached != nullptr && !store.cached->location)) return;
  if (now < sweep.not_before) return look_again(key.first, sweep.not_before);
  if (sweep.has_job) return follow_job(key, sweep, store);

  const std::vector<std::string> folders = sweep.ledger.due(store.use, keep_for, now);
  if (folders.empty()) return;
  const bool as_root = sweep.failures % 2 == 1;
  send(key,
       {.method = kube::Method::Post,
        .target = sweep_jobs().collection(key.first),
        .body = jobs::render_sweep_job({context_.options.images, store.location, store.owner, folders, as_root})},
       [this](Sweep& same, const kube::Response& reply) {
         same.has_job = reply.ok() || reply.uncertain() || reply.code == 409;
         if (reply.code >= 400 && !same.has_job) fail(same, "The server refused the Job: " + reply.message());
       });
}

// The Job may be that of an earlier process, so it says itself which folders it has.
void Sweeper::follow_job(const Key& key, Sweep& sweep, const SurveyedStore& store) {
  const std::string target = sweep_jobs().object(key.first, jobs::sweep_job_name(store.location));
  const bool is_retry = sweep.failures > 0 && sweep.not_before != model::Time();
  send(
      key, {.target = target},
      [this, key, target, is_retry, use = store.use](Sweep& same, const kube::Response& reply) {
        const json::Document object = object_in(reply);
        if (reply.not_found()) same.has_job = false;
        if (kube::version_of(object) == 0) return;
        const model::Job job = jobs::read_job(model::JobKind::Batch, object, "");
        const std::vector<std::string> folders = jobs::folders_of_sweep_job(object);
        if (job.phase == model::JobPhase::Succeeded) {
          same.ledger.note_deleted(folders);
          same.failures = 0;
          same.problem = {};
        } else if (job.phase == model::JobPhase::Failed && !is_retry) {
          // It stays until the next try, for its log.
          return fail(same, fmt::format("Job {0}, which runs as the ServiceAccount default, has failed: {1}. "
                                        "See `kubectl logs job/{0}`",
                                        job.name, job.note->message));
        } else if (!job.ended() &&
                   std::ranges::none_of(folders, [&](const auto& folder) { return use.needs(folder); })) {
          return;
        }
        same.not_before = {};
        send(
            key, {.method = kube::Method::Delete, .target = target, .body = delete_options("Background", job.uid, {})},
            [](Sweep& again, const kube::Response& deleted) { again.has_job = !deleted.ok() && !deleted.not_found(); });
      });
  if (!is_retry) sweep.not_before = {};
}

// The first failure is mostly about rights, so the try as root follows at once.
void Sweeper::fail(Sweep& sweep, std::string message) const {
  constexpr std::uint32_t most_doublings = 7;
  log::warning("cannot delete unused artifacts: {}", message);
  sweep.not_before =
      context_.now() + (sweep.failures == 0 ? 0s : 30s * (1 << std::min(sweep.failures, most_doublings)));
  if (sweep.failures++ > 0) sweep.problem = {"CleanUpFailed", shorten(message, max_refusal_bytes)};
}

void Sweeper::send(const Key& key, kube::Request request, std::function<void(Sweep&, const kube::Response&)> done) {
  sweeps_.at(key).busy = true;
  request.priority = kube::Priority::Background;
  context_.send(std::move(request), [this, key, done = std::move(done)](const kube::Response& reply) {
    const auto sweep = sweeps_.find(key);
    if (sweep == sweeps_.end()) return;
    sweep->second.busy = false;
    note_change(key.first);
    done(sweep->second, reply);
  });
}

}  // namespace jobflow::controller
