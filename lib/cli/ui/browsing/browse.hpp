// Answers from watches alone the page's requests for the lists, for one flow, and for its items.
#pragma once

#include "cli/cluster/stored_flow.hpp"
#include "cli/ui/browsing/deleted_flows.hpp"
#include "cli/ui/browsing/live_objects.hpp"
#include "cli/ui/call.hpp"
#include "plan/preview.hpp"

namespace jobflow::cli::ui {

class Browser {
 public:
  // Watches these namespaces, and any that a later call names.
  Browser(Cluster& cluster, const std::vector<std::string>& namespaces);

  std::string lists(const Call& call);
  std::string flow(const Call& call);
  std::string source(const Call& call);
  std::string items(const Call& call);

  // A returned reference is valid until the next call. These throw RequestError if there is no such flow, or the
  // cluster cannot be asked.
  const StoredFlow& stored(const Call& call);
  const std::vector<plan::ListedItem>& items_of(const Call& call);

  json::Document object(const Call& call);

  // Visits each flow of the namespace that may have locks.
  void visit_flows_with_locks(const std::string& ns, const std::function<void(const json::Value&)>& visit);

 private:
  // Finds the call's flow, or else the last deleted flow that had its name.
  const LiveObjects::Object& find(const Call& call);
  void write_parents(json::Editor out, const Call& call);

  LiveObjects flows_;
  LiveObjects schedules_;
  DeletedFlows deleted_;
  // Decoding a large flow is slow, so the last one is kept.
  kube::Version decoded_version_ = 0;
  std::optional<StoredFlow> decoded_;
  std::string listed_step_;
  std::vector<plan::ListedItem> listed_items_;
};

}  // namespace jobflow::cli::ui
