// Finds the steps and items of a stored flow by the names that users give them.
#pragma once

#include "cli/cluster/flow_jobs.hpp"
#include "plan/preview.hpp"

namespace jobflow::cli {

// A name such as "train" or "train[rate=0.1,size=small]", split into the step and the text in brackets.
struct StepOrItem {
  explicit StepOrItem(std::string_view text);

  std::string step;
  std::optional<std::string> item;
};

// These throw if the flow has no such step.
model::StepIndex find_step(const model::Flow& flow, std::string_view name);
// Lists every item of the step. Without `jobs`, a live item shows as Pending.
std::vector<plan::ListedItem> list_items(const StoredFlow& stored, std::string_view step,
                                         const model::JobTable* jobs = nullptr);

// Whether an item with this label has all of `values`, which are separated by commas.
bool has_values(const std::string& label, std::string_view values);
// The user may give the item's values in any order, and only as many as tell it from the others. Throws unless exactly
// one item matches.
const plan::ListedItem& find_item(const std::vector<plan::ListedItem>& items, const StepOrItem& wanted);

// The step, or the item, as the status shows it.
StepView view_of(const StoredFlow& stored, const StepOrItem& wanted);

}  // namespace jobflow::cli
