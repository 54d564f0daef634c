// The items that each step has at present.
#pragma once

#include "plan/pass/pass.hpp"

namespace jobflow::plan {

// The items of one step. All fields are empty if the step does not fan out, or its list is not known yet.
struct List {
  std::shared_ptr<const model::ItemList> items;
  model::Note refusal;  // why a list from outputs cannot be used, which fails the step
  std::string missing;  // says which output the list needs and was not made, which skips the step

  bool known() const { return items != nullptr || !refusal.reason.empty(); }
};
// One List for each step, in the order of the spec.
using Lists = std::vector<List>;

// Whether the step runs as items. One that keeps a run from before it had `forEach` does not.
bool fans_out(const model::Step& step, const model::NodeRecord& node);
// Whether all the steps whose outputs make the list have ended.
bool has_sources(const model::Record& record, const model::ForEach& for_each);

// The record must have the spec's steps. A list that was too long gets another chance only in an edit.
Lists read_lists(const Pass& pass, bool in_edit);

}  // namespace jobflow::plan
