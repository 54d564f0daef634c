// Follows how some flows of a namespace end. It watches them, since a TTL can delete a flow between two looks.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "cli/cluster/cluster.hpp"
#include "kube/watch/reflector.hpp"

namespace jobflow::cli {

class FlowEnds {
 public:
  // Lost is a flow that was deleted before its end was seen.
  enum class State : std::uint8_t { Absent, Running, Succeeded, Failed, Lost };

  // Returns once the flows have been listed. The states then change whenever the cluster's loop runs.
  FlowEnds(Cluster& cluster, const std::vector<std::string>& names);

  State state(const std::string& name) const { return flows_.at(name).state; }
  // Notes that the flow exists at this version, though the watch may have yet to show it.
  void note_created(const std::string& name, kube::Version version);
  // Call this before an edit that gives the flow this generation. Only an end of that, or of a later one, then counts.
  void reopen(const std::string& name, std::int64_t generation);
  // Lets the watch run for a moment. Throws RequestError if the server refuses it.
  void wait();

 private:
  struct Followed {
    State state = State::Absent;
    std::string uid;
    kube::Version version = 0;
    bool listed = false;  // since the last list began
    std::int64_t least_generation = 0;
  };

  void on_changed(const json::Value& object);
  void on_deleted(const json::Value& object);
  void on_listing();
  void on_listed(kube::Version version);
  void on_failed(const kube::Response& response);

  Cluster& cluster_;
  std::map<std::string, Followed, std::less<>> flows_;
  bool synced_ = false;
  std::optional<kube::Response> refusal_;
  kube::Reflector reflector_;
};

}  // namespace jobflow::cli
