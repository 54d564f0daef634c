// Decodes any text as a JobFlow with its status, and as a JobTemplate.
#include <cstdint>

#include "api/status_codec.hpp"
#include "api/unknown_fields.hpp"
#include "api/validate.hpp"
#include "api/validate_update.hpp"
#include "fuzz/expect.hpp"

namespace jobflow::fuzz {
namespace {

void check_errors(const api::Errors& errors) {
  constexpr std::size_t limit = 300;
  const std::string line = api::to_string(errors, limit);
  expect(line.size() <= limit && line.find('\n') == std::string::npos, "errors fit on one short line");
}

void check_order(const api::Flow& flow) {
  std::vector<bool> placed(flow.spec.steps.size());
  expect(flow.graph.order.size() == placed.size(), "the order has every step");
  for (const api::StepIndex step : flow.graph.order) {
    for (const api::StepIndex target : flow.graph.targets.at(step)) expect(placed.at(target), "targets come first");
    placed.at(step) = true;
  }
}

api::Started read_started(const json::Value& object, const api::Flow& flow) {
  try {
    const api::StoredStatus stored = api::read_status(object);
    return api::find_started(flow, stored.record, stored.volcano);
  } catch (const api::UnreadableRecord&) {
    return {};
  }
}

void decode(const json::Value& object) {
  static const api::ValidationOptions options{api::parse_topology_levels("zone=zone,rack=rack")};
  const api::Flow flow = api::read_flow(object, options);
  if (flow.errors.empty()) check_order(flow);
  expect(api::validate_flow_update(flow, flow, read_started(object, flow)).empty(), "no change is never refused");
  check_errors(flow.errors);
  check_errors(api::unknown_fields(object));
  check_errors(api::validate_template(object));
  check_errors(api::template_gaps(object));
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
