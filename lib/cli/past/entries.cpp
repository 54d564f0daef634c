#include "cli/past/entries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace jobflow::cli {
namespace {

void list_selected(Cluster& cluster, std::string_view ns, std::string_view selector,
                   const std::function<void(const json::Value&)>& visit) try {
  cluster.list(kube::with_query(history_entries.collection(ns), "labelSelector", selector), visit);
} catch (const RequestError& error) {
  if (error.code != http::not_found) throw;
}

std::string selector_of(std::string_view flow) {
  return fmt::format("{}={}", model::key::flow, model::label_value(flow));
}

json::Document parse_or_null(std::string_view text) try { return json::parse(text); } catch (const json::ParseError&) {
  return {};
}

}  // namespace

std::vector<store::HistoryEntry> list_entries(Cluster& cluster, std::string_view flow, std::string_view root_uid) {
  std::vector<store::HistoryEntry> entries;
  list_selected(cluster, cluster.ns(), selector_of(flow), [&](const json::Value& object) {
    std::optional<store::HistoryEntry> entry = store::decode_history_entry(object);
    if (entry && entry->flow == flow && entry->root_uid == root_uid) entries.push_back(std::move(*entry));
  });
  std::ranges::stable_sort(entries, {}, &store::HistoryEntry::time);
  return entries;
}

std::optional<SavedAttempt> find_saved_attempt(Cluster& cluster, const std::string& flow_uid, model::NodeId node,
                                               model::Attempt attempt) {
  const std::string name =
      store::name_of({.flow_uid = flow_uid, .content = store::AttemptHistory{.node = node, .attempt = attempt}});
  const kube::Response reply = cluster.send({.target = history_entries.object(cluster.ns(), name)});
  if (reply.code == http::not_found || reply.code == http::forbidden) return std::nullopt;
  if (!reply.ok()) throw cluster.failure(reply);
  const std::optional<store::HistoryEntry> entry = store::decode_history_entry(json::parse(reply.body));
  const auto* saved = entry ? std::get_if<store::AttemptHistory>(&entry->content) : nullptr;
  if (saved == nullptr || entry->flow_uid != flow_uid) return std::nullopt;
  return SavedAttempt{*saved, entry->time};
}

std::optional<FoundFlow> deleted_flow_in(const json::Value& entry) {
  const std::optional<store::HistoryEntry> decoded = store::decode_history_entry(entry);
  const auto* kept = decoded ? std::get_if<store::FlowHistory>(&decoded->content) : nullptr;
  if (kept == nullptr) return std::nullopt;
  FoundFlow flow{parse_or_null(kept->object), decoded->time};
  json::Editor(flow.object).object("spec");
  json::Editor(flow.object)
      .object("metadata")
      .set("name", decoded->flow)
      .set("uid", decoded->flow_uid)
      .set("generation", kept->generation)
      .copy("namespace", json::at(entry, "metadata", "namespace"));
  return flow;
}

std::vector<FoundFlow> list_deleted_flows(Cluster& cluster, std::string_view ns, std::string_view name) {
  const std::string selector =
      fmt::format("{}{}", name.empty() ? "" : selector_of(name) + ",", model::key::deleted_flow);
  std::map<std::string, FoundFlow> by_uid;
  list_selected(cluster, ns, selector, [&](const json::Value& entry) {
    std::optional<FoundFlow> flow = deleted_flow_in(entry);
    if (!flow) return;
    FoundFlow& known = by_uid[std::string(json::text(json::at(entry, "spec", "flowUID")))];
    if (known.deleted <= flow->deleted) known = std::move(*flow);
  });
  std::vector<FoundFlow> flows;
  flows.reserve(by_uid.size());
  for (auto& [uid, flow] : by_uid) flows.push_back(std::move(flow));
  std::ranges::sort(flows, {}, &FoundFlow::deleted);
  return flows;
}

std::optional<FoundFlow> find_deleted_flow(Cluster& cluster, std::string_view name) try {
  std::vector<FoundFlow> flows = list_deleted_flows(cluster, cluster.ns(), name);
  if (flows.empty()) return std::nullopt;
  return std::move(flows.back());
} catch (const RequestError& error) {
  if (error.code != http::forbidden) throw;
  return std::nullopt;
}

FoundFlow get_flow_or_history(Cluster& cluster, std::string_view name) {
  if (auto live = cluster.find(job_flows.object(cluster.ns(), name))) return {std::move(*live)};
  if (auto deleted = find_deleted_flow(cluster, name)) return std::move(*deleted);
  throw no_such_flow(cluster, name);
}

}  // namespace jobflow::cli
