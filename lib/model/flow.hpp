// A JobFlow without its status.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "model/errors.hpp"
#include "model/graph.hpp"
#include "model/spec.hpp"

namespace jobflow::model {

struct Metadata {
  std::string ns;
  std::string name;
  std::string uid;
  std::int64_t generation = 0;
  bool deleting = false;
  std::string queue_name;  // Kueue's labels
  std::string priority_class;
  std::size_t annotation_bytes = 0;  // of all but the record
};

struct Flow {
  Metadata meta;
  FlowSpec spec;  // as much as could be read, if there are errors
  Graph graph;
  Errors errors;
  std::size_t bytes = 0;  // of the object as it is stored, less its status and its record annotation
  // See additions.hpp.
  bool lost_additions = false;
  bool looks_stock = false;
};

}  // namespace jobflow::model
