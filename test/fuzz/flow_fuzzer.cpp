// Decodes any text as a JobFlow with its status, and as a JobTemplate.
#include <cstdint>

#include "fuzz/expect.hpp"
#include "store/load_flow.hpp"
#include "store/read_status.hpp"
#include "validate/schema/unknown_fields.hpp"
#include "validate/topology_levels.hpp"
#include "validate/validate.hpp"
#include "validate/validate_update.hpp"

namespace jobflow::fuzz {
namespace {

void check_errors(const model::Errors& errors) {
  constexpr std::size_t limit = 300;
  const std::string line = model::to_string(errors, limit);
  expect(line.size() <= limit && line.find('\n') == std::string::npos, "errors fit on one short line");
}

void check_order(const model::Flow& flow) {
  std::vector<bool> placed(flow.spec.steps.size());
  expect(flow.graph.order.size() == placed.size(), "the order has every step");
  for (const model::StepIndex step : flow.graph.order) {
    for (const model::StepIndex target : flow.graph.targets.at(step)) expect(placed.at(target), "targets come first");
    placed.at(step) = true;
  }
}

validate::Started read_started(const json::Value& object, const model::Flow& flow) {
  try {
    const model::StoredStatus stored = store::read_status(object);
    return validate::find_started(flow, stored.record, stored.volcano);
  } catch (const store::UnreadableRecord&) {
    return {};
  }
}

void decode(const json::Value& object) {
  static const validate::ValidationOptions options{validate::parse_topology_levels("zone=zone,rack=rack")};
  const model::Flow flow = store::load_flow(object, options);
  if (flow.errors.empty()) check_order(flow);
  expect(validate::validate_flow_update(flow, flow, read_started(object, flow)).empty(), "no change is never refused");
  check_errors(flow.errors);
  check_errors(validate::unknown_fields(object));
  check_errors(validate::validate_template(object));
  check_errors(validate::template_gaps(object));
}

}  // namespace
}  // namespace jobflow::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    jobflow::fuzz::decode(jobflow::json::parse({reinterpret_cast<const char*>(data), size}));
  } catch (const jobflow::json::ParseError&) {
    return 0;
  }
  return 0;
}
