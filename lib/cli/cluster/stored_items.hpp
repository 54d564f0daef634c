// The items of a flow in the cluster, as users name them.
#pragma once

#include "cli/cluster/flow_jobs.hpp"
#include "plan/preview.hpp"

namespace jobflow::cli {

// "train", or "train[rate=0.1,size=small]".
struct StepOrItem {
  explicit StepOrItem(std::string_view text);

  std::string step;
  std::optional<std::string> item;
};

// These throw if the flow has no such step.
model::StepIndex find_step(const model::Flow& flow, std::string_view name);
// All of them. Without `jobs`, a live one shows as Pending.
std::vector<plan::ListedItem> list_items(const StoredFlow& stored, std::string_view step,
                                         const model::JobTable* jobs = nullptr);

// Whether an item with this label has all of these values, which commas part.
bool has_values(const std::string& label, std::string_view values);
// Takes the item's values in any order, and only as many as tell it from the others. Throws unless there is just one.
const plan::ListedItem& find_item(const std::vector<plan::ListedItem>& items, const StepOrItem& wanted);

// The step, or the item, as the status shows it.
StepView view_of(const StoredFlow& stored, const StepOrItem& wanted);

}  // namespace jobflow::cli
