// Merges a step's patch into the spec of its job.
#pragma once

#include <string>
#include <vector>

#include "json/json.hpp"

namespace jobflow::json {

// A task or container of a patch that matches none in the job. That is usually a misspelt name.
struct Unmatched {
  std::string path;  // where it stands in the patch: tasks[0].template.spec.containers[1]
  // The name of the item that was added. Empty if the whole list at `path` replaced the job's list.
  std::string name;
  bool is_whole = false;  // the item can run by itself: each of its containers has an image and a command

  // Says what is wrong with an item that is not whole, and how to mend it.
  std::string mistake() const;
};

// Merges `patch` into `base`. Objects merge field by field, and where two fields exclude each other the patch's wins.
// Lists merge by `mountPath`, or else by `name`, if every item on both sides has one; a sole task or container needs no
// name. Any other list, and an empty one, replaces the list in `base`. A null changes nothing.
std::vector<Unmatched> merge(Value& base, const Value& patch, Allocator& allocator);

}  // namespace jobflow::json
