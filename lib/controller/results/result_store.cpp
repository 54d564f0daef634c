#include "controller/results/result_store.hpp"

#include "base/log.hpp"
#include "controller/flow_metrics.hpp"
#include "model/pipeline/artifacts.hpp"
#include "store/step_result.hpp"

namespace jobflow::controller {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_unsaved_in_namespace = 5000;
constexpr std::uint32_t max_tries = 4;
constexpr model::Duration longest_sleep = 10min;
constexpr model::Duration pause_after_failed_delete = 1min;

// All artifacts of a result come from one attempt.
std::string folder_of(const model::StepResult& result) {
  const model::Products products(result.outputs);
  return products.artifacts.empty() ? "" : std::string(model::attempt_folder_of(products.artifacts.begin()->second));
}

}  // namespace

ResultStore::ResultStore(const Context& context, std::function<void(const std::string&)> folders_freed)
    : context_(context),
      folders_freed_(std::move(folders_freed)),
      queue_(context.loop, "stepresult", [this](const std::string& ns) { work(ns); }),
      slots_({4, 4, 8, 12}, [this](const std::string& ns) { queue_.add(ns); }) {}

void ResultStore::start() {
  const auto name_of = [](const json::Value& object) {
    return Name(metadata_text(object, "namespace"), metadata_text(object, "name"));
  };
  watch_ = std::make_unique<WatchSet>(
      context_, result_resource, "", WatchSet::Need::Optional,
      WatchHandler{.changed = [this](const json::Value& object, Epoch epoch) { on_changed(object, epoch); },
                   .deleted = [this, name_of](const json::Value& object) { forget(name_of(object)); },
                   .listed = [this](const Listed& list) { on_listed(list); }});
}

void ResultStore::poll() {
  if (watch_) watch_->look_again();
  std::erase_if(unseen_folders_, [&](const auto& entry) {
    const bool is_given_up = entry.second <= context_.now() && !unsaved_.contains(entry.first.first);
    if (is_given_up) folders_freed_(entry.first.first);
    return is_given_up;
  });
}

void ResultStore::save(const std::string& ns, const model::StepResult& result) {
  std::deque<Write>& writes = unsaved_[ns];
  if (writes.size() == max_unsaved_in_namespace) return flow_metrics::count_result_write(ns, false);
  if (const std::string folder = folder_of(result); !folder.empty())
    unseen_folders_[{ns, folder}] = context_.now() + longest_sleep;
  writes.push_back({result.key, store::encode_result(result)});
  queue_.add(ns);
}

void ResultStore::discard_those_in(const std::string& ns, std::string_view message) {
  for (auto each = stored_.lower_bound({ns, ""}); each != stored_.end() && each->first.first == ns; ++each) {
    auto& [name, stored] = *each;
    if (stored.folder.empty() || message.find(stored.folder + "/") == std::string_view::npos) continue;
    by_expiry_.erase({ns, std::exchange(stored.expires, model::Time()), name.second});
    by_expiry_.emplace(ns, stored.expires, name.second);
    queue_.add(ns);
  }
}

std::set<std::string> ResultStore::artifact_folders(const std::string& ns) const {
  std::set<std::string> folders;
  for (auto each = stored_.lower_bound({ns, ""}); each != stored_.end() && each->first.first == ns; ++each)
    folders.insert(each->second.folder);
  for (auto each = unseen_folders_.lower_bound({ns, ""}); each != unseen_folders_.end() && each->first.first == ns;
       ++each)
    folders.insert(each->first.second);
  return folders;
}

void ResultStore::work(const std::string& ns) {
  const Pending end_of_turn(nullptr, [&](void*) { slots_.pass_turn(ns); });
  if (const auto pause = paused_until_.find(ns); pause != paused_until_.end()) {
    if (context_.loop.now() < pause->second) return queue_.add(ns, pause->second - context_.loop.now());
    paused_until_.erase(pause);
  }
  for (;;) {
    const std::optional<model::Time> expiry = next_expiry(ns);
    if (!unsaved_.contains(ns) && (!expiry || *expiry > context_.now())) {
      if (expiry) queue_.add(ns, std::min(*expiry - context_.now(), longest_sleep));
      return;
    }
    const Slot slot = slots_.take(ns, ns);
    if (!slot) return;
    if (unsaved_.contains(ns)) {
      write_next(ns, slot);
    } else {
      delete_next(ns, slot);
    }
  }
}

// An apply creates the result or replaces it, in one request.
void ResultStore::write_next(const std::string& ns, const Slot& slot) {
  Write write = std::move(unsaved_[ns].front());
  unsaved_[ns].pop_front();
  if (unsaved_[ns].empty()) unsaved_.erase(ns);
  ++in_flight_;
  const std::string target =
      kube::with_query(result_resource.object(ns, write.key), "fieldManager", "jobflow-operator");
  context_.send({.method = kube::Method::Patch,
                 .target = kube::with_query(target, "force", "true"),
                 .body = write.body,
                 .content_type = kube::media::apply_patch,
                 .accept = kube::media::metadata_only},
                [this, ns, write, slot](const kube::Response& reply) mutable {
                  --in_flight_;
                  const bool may_pass = reply.code == 0 || reply.code == 429 || reply.code >= 500;
                  if (may_pass && ++write.tries < max_tries) {
                    paused_until_[ns] = context_.loop.now() + backoff(write.tries, 8s);
                    unsaved_[ns].push_back(std::move(write));
                    return queue_.add(ns);
                  }
                  flow_metrics::count_result_write(ns, reply.ok());
                  if (reply.ok()) return;
                  log::warning("{}: cannot store a result: {}", ns,
                               reply.code == 404 ? "the CRD of StepResult is not installed" : reply.message());
                });
}

void ResultStore::delete_next(const std::string& ns, const Slot& slot) {
  const Name name{ns, std::get<2>(by_expiry_.extract(by_expiry_.lower_bound({ns, model::Time::min(), ""})).value())};
  const kube::Version version = stored_.at(name).version;
  context_.send({.method = kube::Method::Delete,
                 .target = result_resource.object(ns, name.second),
                 // A newer result may have replaced it.
                 .body = delete_options("Background", "", version),
                 .priority = kube::Priority::Background},
                [this, name, version, slot](const kube::Response& reply) {
                  const auto known = stored_.find(name);
                  if (reply.ok() || reply.not_found() || known == stored_.end() || known->second.version != version)
                    return;
                  known->second.expires = context_.now() + pause_after_failed_delete;
                  by_expiry_.emplace(name.first, known->second.expires, name.second);
                  queue_.add(name.first);
                });
}

std::optional<model::Time> ResultStore::next_expiry(const std::string& ns) const {
  const auto first = by_expiry_.lower_bound({ns, model::Time::min(), ""});
  return first != by_expiry_.end() && std::get<0>(*first) == ns ? std::optional(std::get<1>(*first)) : std::nullopt;
}

void ResultStore::on_changed(const json::Value& object, Epoch epoch) {
  const std::optional<model::StepResult> result = store::decode_result(object);
  if (!result) return;
  const Name name{metadata_text(object, "namespace"), result->key};
  forget(name);
  stored_[name] = {result->expires, kube::version_of(object), epoch, folder_of(*result)};
  unseen_folders_.erase({name.first, stored_[name].folder});
  by_expiry_.emplace(name.first, result->expires, name.second);
  queue_.add(name.first);
}

void ResultStore::on_listed(const Listed& list) {
  std::vector<Name> gone;
  for (const auto& [name, stored] : stored_) {
    if (list.lacks(name.first, stored.seen, stored.version)) gone.push_back(name);
  }
  for (const Name& name : gone) forget(name);
}

void ResultStore::forget(const Name& name) {
  const auto entry = stored_.extract(name);
  if (!entry) return;
  by_expiry_.erase({name.first, entry.mapped().expires, name.second});
  if (!entry.mapped().folder.empty()) folders_freed_(name.first);
}

}  // namespace jobflow::controller
