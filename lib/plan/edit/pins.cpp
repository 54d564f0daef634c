// The rules on updates, for edits that did not pass through admission.
#include <fmt/core.h>

#include <algorithm>

#include "model/names.hpp"
#include "plan/pass.hpp"

namespace jobflow::plan {
namespace {

model::FieldError changed(std::string path, std::string_view rule, std::string_view pinned) {
  return {model::ErrorType::Forbidden, std::move(path), "",
          fmt::format("{}; it was {}", rule, pinned.empty() ? "not set" : pinned)};
}

void check_labels(const Pass& pass, const model::Pins& now, model::Errors& errors) {
  const model::Pins& pins = pass.record.pins;
  // Two generations leave room for a suspension that was never seen.
  const bool could_move = now.suspended || pins.suspended || pass.in.flow.meta.generation >= pass.record.generation + 2;
  if (now.queue_name != pins.queue_name && !could_move) {
    errors.push_back(changed(fmt::format("metadata.labels[{}]", model::key::queue_name),
                             "may change only while the flow is suspended", pins.queue_name));
  }
  if (now.priority_class != pins.priority_class) {
    errors.push_back(
        changed(fmt::format("metadata.labels[{}]", model::key::priority_class), "may not change", pins.priority_class));
  }
}

void check_topology(const Pass& pass, model::Errors& errors) {
  const model::Record& record = pass.record;
  const auto started = [](const model::StepRecord& step) { return step.run != 0; };
  if (pass.spec().pack_domain != record.pins.pack_domain && std::ranges::any_of(record.steps, started)) {
    errors.push_back(
        changed("spec.topologyConstraint", "may not change once the flow has started", record.pins.pack_domain));
  }
  for (std::size_t index = 0; index < pass.spec().steps.size(); ++index) {
    const model::Step& wanted = pass.spec().steps[index];
    const auto known = record.find(model::step_key(wanted.name));
    if (!known || *known >= record.present) continue;
    const model::StepRecord& step = record.steps[*known];
    // A job that the record has only just learnt of may have started under a newer spec than the record's.
    const model::Job* job = pass.jobs[*known].latest;
    if (job != nullptr && job->started && job->started->generation > record.generation) continue;
    if (started(step) && step.pack_domain != wanted.pack_domain) {
      errors.push_back(changed(fmt::format("spec.flows[{}].topologyConstraint", index),
                               "may not change once the step has started", step.pack_domain));
    }
  }
}

}  // namespace

model::Errors check_pins(Pass& pass) {
  const model::Flow& flow = pass.in.flow;
  model::Pins now{flow.meta.queue_name, flow.meta.priority_class, flow.spec.pack_domain, flow.spec.suspend};
  model::Errors errors;
  if (pass.record.generation != 0) {
    check_labels(pass, now, errors);
    if (is_edited(pass)) check_topology(pass, errors);
  }
  if (errors.empty() && now != pass.record.pins) {
    pass.record.pins = std::move(now);
    ++pass.record.revision;
  }
  return errors;
}

}  // namespace jobflow::plan
