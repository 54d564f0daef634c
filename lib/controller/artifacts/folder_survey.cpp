#include "controller/artifacts/folder_survey.hpp"

#include <fmt/format.h>

namespace jobflow::controller {
namespace {

using Part = model::Definition::Part;

// Older ones have had their turn, or go with their flow.
constexpr model::Attempt attempts_looked_at = 100;

class Surveyor {
 public:
  Surveyor(const SurveySources& sources, const std::string& ns, model::Time swept_until)
      : sources_(sources), ns_(ns), swept_until_(swept_until) {
    for (const CachedStore* cached : sources_.stores.in_namespace(ns_)) {
      const store::ArtifactStore& store = cached->store;
      result_.stores[store.location.root] = {
          cached->location.value_or(store.location), {"ArtifactStore", store.name, store.uid}, cached};
    }
  }

  WrittenFolders written_by(const FlowKey& key) && {
    add_flow(key, *sources_.flows.find(key));
    WrittenFolders written;
    for (auto& [root, store] : result_.stores) written[root] = std::move(store.use.written);
    return written;
  }

  FolderSurvey run() && {
    const FlowKey prefix = flow_key(ns_, "");
    const auto& owners = sources_.jobs.by_owner();
    const auto in_namespace = std::ranges::subrange(owners.lower_bound(prefix), owners.end()) |
                              std::views::take_while([&](const auto& each) { return each.first.starts_with(prefix); });
    for (const auto& [owner, jobs] : in_namespace) find_replaced_children(owner, jobs);
    for (const auto& [key, cached] : sources_.flows.all()) {
      if (cached.flow.meta.ns == ns_) add_flow(key, cached);
    }
    for (const auto& [owner, jobs] : in_namespace) add_jobs(owner, jobs);
    result_.is_behind = result_.is_behind || !sources_.results.synced();
    needed_.merge(sources_.results.artifact_folders(ns_));

    for (auto& [root, store] : result_.stores) {
      const std::string start = root + "/";
      for (auto url = needed_.lower_bound(start); url != needed_.end() && url->starts_with(start); ++url)
        store.use.needed.insert(url->substr(start.size()));
    }
    return std::move(result_);
  }

 private:
  void need(std::string_view text) {
    for (const model::Folder::Part& part : model::Folder::parse(text).parts)
      needed_.emplace(model::attempt_folder_of(part.place));
  }

  // Such a child stays as the record of its steps, but nothing can come back to its artifacts.
  void find_replaced_children(const FlowKey& owner, const model::JobTable& jobs) {
    const CachedFlow* parent = sources_.flows.find(owner);
    if (parent == nullptr) return;
    for (const model::Job& job : jobs.all()) {
      const model::NodeRecord* node = job.kind == model::JobKind::Flow ? parent->records.find(job.node) : nullptr;
      if (node != nullptr && job.attempt < node->attempt && job.name != node->job && parent->records.holds(job.node))
        note_replaced(job);
    }
  }

  void note_replaced(const model::Job& child) {
    const FlowKey key = flow_key(ns_, child.uid);
    if (child.kind != model::JobKind::Flow || !child.ended() || !replaced_.insert(key).second) return;
    const auto inner = sources_.jobs.by_owner().find(key);
    if (inner == sources_.jobs.by_owner().end()) return;
    for (const model::Job& job : inner->second.all()) note_replaced(job);
  }

  void add_flow(const FlowKey& key, const CachedFlow& cached) {
    const model::Flow& flow = cached.flow;
    if (cached.awaited_restore || !cached.records.unreadable().empty() || flow.schema.lost_additions)
      result_.doubt = fmt::format("the record of flow {} is missing or cannot be read", flow.meta.name);
    const bool is_replaced = replaced_.contains(key);
    for (const std::string& input : std::views::values(flow.spec.short_form->caller.inputs)) {
      if (!is_replaced) need(input);
    }
    const model::Record* record = cached.records.find_record();
    if (record == nullptr) return;
    bool has_artifacts = false;
    for (const model::NodeRecord& node : record->nodes()) {
      for (const auto& [name, text] : *node.run.outputs) {
        if (!model::is_artifact_key(name)) continue;
        has_artifacts = true;
        if (!is_replaced) need(text);
      }
    }
    SurveyedStore* store = store_of(flow, *record);
    // After a crash, the record that the server holds would count again.
    if ((has_artifacts || store != nullptr) && record->last_setback() > cached.records.stored())
      result_.is_behind = true;
    if (store == nullptr) return;
    stores_of_flows_[key] = store;
    store->use.flows.insert(flow.meta.uid);
    const std::optional<model::Time> end = record->flow().completion_time;
    // An earlier process has seen to a flow that ended long ago, so a restart need not sweep its folders again.
    const bool is_unlisted = store->cached != nullptr && !store->cached->status.folders.contains(flow.meta.uid);
    if (is_unlisted || !end || *end >= swept_until_) add_attempts(flow, *record, *store);
  }

  SurveyedStore* store_of(const model::Flow& flow, const model::Record& record) {
    const std::string* name = record.flow().extension(model::extension::artifact_store);
    if (name == nullptr) return nullptr;
    if (!name->empty()) {
      const CachedStore* cached = sources_.stores.find(ns_, *name);
      return cached != nullptr ? &result_.stores.at(cached->store.location.root) : nullptr;
    }
    const model::ArtifactLocation own = store::own_claim_of(flow);
    return &result_.stores.try_emplace(own.root, SurveyedStore{own, jobs::owner_of_own_claim(flow)}).first->second;
  }

  void add_attempts(const model::Flow& flow, const model::Record& record, SurveyedStore& store) {
    std::set<model::NodeId> writers;
    for (const model::Step& step : flow.spec.steps) {
      if (!step.short_form->artifacts.empty()) writers.insert(model::node_id(step.name));
    }
    for (const model::NodeRecord& node : record.nodes()) {
      const bool writes = writers.contains(node.group) || !node.run.definition[Part::Artifacts].empty();
      if (!writes || node.is_backlog() || node.has_fanned_out()) continue;
      const auto folder_of = [&](model::Attempt attempt) {
        return model::attempt_folder(flow.meta.uid, record[node.group].name, node.id, attempt);
      };
      if (node.state == model::NodeState::Live || node.cancelling) store.use.needed.insert(folder_of(node.attempt));
      // An attempt that reused a result, or failed without a job, has no folder.
      const model::Attempt last = node.attempt - (node.job.empty() && node.attempt > 0 ? 1 : 0);
      for (model::Attempt attempt = last; attempt > 0 && attempt + attempts_looked_at > last; --attempt)
        store.use.written.insert(folder_of(attempt));
    }
  }

  void add_jobs(const FlowKey& owner, const model::JobTable& jobs) {
    const auto store = stores_of_flows_.find(owner);
    for (const model::Job& job : jobs.all()) {
      if (job.ended() || job.presence == model::Presence::Gone || !job.started) continue;
      for (const std::string& place : std::views::values(job.started->artifacts)) need(place);
      if (store == stores_of_flows_.end() || job.started->definition[Part::Inputs].empty()) continue;
      std::optional<model::Time>& oldest = store->second->use.oldest_reader;
      oldest = std::min(oldest.value_or(job.created), job.created);
    }
  }

  const SurveySources& sources_;
  const std::string& ns_;
  const model::Time swept_until_;
  FolderSurvey result_;
  std::set<std::string> needed_;  // as URLs, since a flow may refer to any store
  std::set<FlowKey> replaced_;
  std::map<FlowKey, SurveyedStore*> stores_of_flows_;
};

}  // namespace

FolderSurvey survey_folders(const SurveySources& sources, const std::string& ns, model::Time swept_until) {
  return Surveyor(sources, ns, swept_until).run();
}

WrittenFolders folders_written_by(const SurveySources& sources, const FlowKey& flow) {
  const std::string ns(namespace_of(flow));
  return Surveyor(sources, ns, {}).written_by(flow);
}

}  // namespace jobflow::controller
