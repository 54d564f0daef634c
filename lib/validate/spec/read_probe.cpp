#include "validate/spec/read_probe.hpp"

#include <array>
#include <utility>

namespace jobflow::validate {
namespace {

constexpr std::int64_t max_port = 65535;
constexpr std::uint16_t http_port = 80;

model::PodPhase read_phase(const Field& phase) {
  if (phase.empty()) return model::PodPhase::Running;
  // Volcano takes any word here, and this is the one that it and kubectl print for work that succeeded.
  if (json::text(phase.value()) == "Completed") return model::PodPhase::Succeeded;
  constexpr std::array<std::string_view, 5> phases = {"Pending", "Running", "Succeeded", "Failed", "Unknown"};
  const auto position = phase.one_of(phases);
  return position ? static_cast<model::PodPhase>(*position) : model::PodPhase::Running;
}

std::string read_task(const Field& check) {
  return std::string(check.object()["taskName"].text().value_or(""));
}

model::PortProbe read_http_check(const Field& check) {
  model::PortProbe probe{.task = read_task(check), .http = true};
  // Volcano's Go types cannot tell port 0 from none.
  probe.port = static_cast<std::uint16_t>(check["port"].integer().value_or(0));
  if (probe.port == 0) probe.port = http_port;
  probe.path = check["path"].text(syntax::without_control).value_or("");
  if (!probe.path.starts_with('/')) probe.path.insert(0, "/");

  // They also write a header with an empty name and value where there is none.
  const Field header = check["httpHeader"].object();
  probe.header_value = header["value"].text(syntax::without_control).value_or("");
  if (!header["name"].empty() || !header["value"].empty()) {
    probe.header_name = header["name"].required().text(syntax::header_name).value_or("");
  }
  return probe;
}

model::PortProbe read_tcp_check(const Field& check) {
  return {.task = read_task(check),
          .port = static_cast<std::uint16_t>(check["port"].required().integer(1, max_port).value_or(0))};
}

}  // namespace

std::shared_ptr<const model::Probe> read_probe(const Field& probe) {
  if (!probe.object().present()) return nullptr;
  model::Probe checks;
  for (const Field& check : probe["taskStatusList"].items()) {
    checks.statuses.push_back({read_task(check), read_phase(check["phase"])});
  }
  for (const Field& check : probe["httpGetList"].items()) checks.ports.push_back(read_http_check(check));
  for (const Field& check : probe["tcpSocketList"].items()) checks.ports.push_back(read_tcp_check(check));
  if (checks.statuses.empty() && checks.ports.empty()) return nullptr;
  return std::make_shared<const model::Probe>(std::move(checks));
}

}  // namespace jobflow::validate
