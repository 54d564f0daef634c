// Finds the Events of one step: those of its flow that speak of it, and those of its job and pods.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/cluster/cluster.hpp"

namespace jobflow::cli {

struct ListedEvent {
  std::string type;
  std::string reason;
  std::string message;
  std::string time;  // when it last happened, as RFC 3339
};

// Goes by the object's uid, since another object may have had its name.
std::vector<ListedEvent> list_events(Cluster& cluster, std::string_view uid);

// Returns what a flow's Event says of this step or its items, if anything. This and the next function depend on the
// wording in controller/save/flow_events.cpp.
std::optional<ListedEvent> part_about(const ListedEvent& of_flow, std::string_view step);
// Whether the Event is about the item that has this job. Events name an item by its job, since they must not show its
// values.
bool is_about_item(const ListedEvent& of_flow, std::string_view step, std::string_view job);

}  // namespace jobflow::cli
