// Posts any text to both paths of the webhook. An update reaches the planner, with whatever record the text holds.
#include <cstdint>

#include "admission/warnings.hpp"
#include "admission/webhook.hpp"
#include "fuzz/expect.hpp"
#include "validate/topology_levels.hpp"

namespace jobflow::fuzz {
namespace {

void check_reply(const admission::Reply& reply) {
  expect(reply.code == 200 || reply.code == 400, "the code is 200 or 400");
  const json::Document review = json::parse(reply.body);
  if (reply.code != 200) return;
  const json::Value& response = json::at(review, "response");
  expect(!json::text(json::at(response, "uid")).empty(), "a verdict names its request");
  expect(json::is_true(json::at(response, "allowed")) == json::at(response, "status").IsNull(), "a refusal says why");
  std::size_t bytes = 0;
  for (const json::Value& warning : json::items(json::at(response, "warnings"))) {
    const std::string_view line = json::text(warning);
    expect(line.size() <= admission::Warnings::max_line_bytes && line.find('\n') == std::string_view::npos,
           "a warning is one short line");
    bytes += line.size();
  }
  expect(bytes <= admission::Warnings::max_total_bytes, "the API server passes on every warning");
}

void post(std::string_view body) {
  static const admission::Webhook webhook({validate::parse_topology_levels("zone=zone,rack=rack")},
                                          {[](std::string_view, std::string_view name) { return name != "b"; }});
  check_reply(webhook.handle("/validate/jobflows", body));
  check_reply(webhook.handle("/validate/jobtemplates", body));
  check_reply(webhook.handle("/validate/jobflowtemplates", body));
}

}  // namespace
}  // namespace jobflow::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  jobflow::fuzz::post({reinterpret_cast<const char*>(data), size});
  return 0;
}
