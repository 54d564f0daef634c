#include "store/load_flow.hpp"

#include "store/definition.hpp"
#include "store/volcano/additions.hpp"

namespace jobflow::store {

model::Flow load_flow(const json::Value& object, const validate::ValidationOptions& options) {
  model::Flow flow = validate::read_flow(object, options);
  for (model::Step& step : flow.spec.steps) {
    step.definition = hash_definition(step);
    step.patch_less_defaults = without_injected_defaults(step.patch);
  }
  flow.lost_additions = has_lost_additions(object, flow.spec);
  flow.looks_stock = looks_stock(object);
  return flow;
}

}  // namespace jobflow::store
