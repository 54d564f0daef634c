// Builds the JSON patches that `retry` sends. They fail if the spec has changed since it was read.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/view/flow_view.hpp"
#include "json/json.hpp"
#include "model/record/record.hpp"
#include "model/spec.hpp"

namespace jobflow::cli {

inline constexpr std::string_view retry_manager = "jobflow-retry";

// One counter to raise: a step's `rerun` or `retry`, or an item's entry in `rerunItems`.
struct Rerun {
  enum class Counter : std::uint8_t { Rerun, Retry, Item };
  model::StepIndex step = 0;  // in the spec
  std::int64_t value = 0;
  Counter counter = Counter::Rerun;
  model::NodeId node = 0;
  std::string item;  // the item's label, for Counter::Item

  // The counter's value in the spec, and the highest value that the operator has recorded.
  std::int64_t in_spec(const model::Step& of) const;
  std::int64_t in_record(const std::optional<model::Record>& record) const;
  // The new value is above both, since an apply may have removed from the spec a value that the operator has seen.
  std::int64_t next(const model::Step& of, const std::optional<model::Record>& record) const {
    return std::max(in_spec(of), in_record(record)) + 1;
  }
};

// Whether a bare `retry` is meant for this step: it or an item has failed, or the flow's timeout has cancelled it.
bool has_failed_work(const FlowView& flow, const StepView& step);
// Whether the flow's timeout has cancelled or skipped this step.
bool ran_out_of_time(const FlowView& flow, const StepView& step);

// Whether a patch that was made for `flow` still applies to `other`.
bool has_same_spec(const json::Value& flow, const json::Value& other);

std::string rerun_patch(const json::Value& flow, const std::vector<Rerun>& reruns);

// spec.flows is an atomic list, so a write to it takes all of it from its field managers, and their next server-side
// apply would conflict. This patch for `latest` gives the list back to those who had it in `before`. Empty if
// there is nothing to give back.
std::optional<std::string> ownership_patch(const json::Value& before, const json::Value& latest);

}  // namespace jobflow::cli
