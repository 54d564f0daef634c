#include "plan/edit/update_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/names.hpp"

namespace jobflow::plan {
namespace {

model::FieldError changed(std::string path, std::string_view rule, std::string_view accepted) {
  return {model::ErrorType::Forbidden, std::move(path), "",
          fmt::format("{}; it was {}", rule, accepted.empty() ? "not set" : accepted)};
}

void check_kueue_labels(const Pass& pass, model::Errors& errors) {
  const model::FlowRecord& flow = pass.record.flow();
  // Two generations leave room for a suspension that was never seen.
  if (pass.spec().suspend || flow.accepted.suspended || pass.in.flow.meta.generation >= flow.generation + 2) return;
  const auto check = [&](std::string_view label, std::string model::KueueLabels::*value) {
    if (pass.in.flow.meta.kueue.*value == flow.accepted.kueue.*value) return;
    errors.push_back(changed(fmt::format("metadata.labels[{}]", label), "may change only while the flow is suspended",
                             flow.accepted.kueue.*value));
  };
  check(model::key::queue_name, &model::KueueLabels::queue_name);
  check(model::key::priority_class, &model::KueueLabels::priority_class);
}

void check_topology(const Pass& pass, model::Errors& errors) {
  const model::Record& record = pass.record;
  const std::string& accepted = record.flow().accepted.pack_domain;
  if (pass.spec().pack_domain != accepted && std::ranges::any_of(record.nodes(), &model::NodeRecord::has_run)) {
    errors.push_back(changed("spec.topologyConstraint", "may not change once the flow has started", accepted));
  }
  for (std::size_t index = 0; index < pass.spec().steps.size(); ++index) {
    const model::Step& wanted = pass.spec().steps[index];
    const model::NodeRecord* node = record.find(model::node_id(wanted.name));
    if (node == nullptr || !node->has_run() || node->pack_domain == wanted.pack_domain || !record.in_spec(node->id))
      continue;
    // A job that the record has only just learnt of may have started under a newer spec than the record's.
    const model::Job* job = pass.latest_job(*node);
    if (job != nullptr && job->started && job->started->generation > record.flow().generation) continue;
    errors.push_back(changed(fmt::format("spec.flows[{}].topologyConstraint", index),
                             "may not change once the step has started", node->pack_domain));
  }
}

void check_artifact_store(const Pass& pass, model::Errors& errors) {
  const std::string* chosen = pass.record.flow().extension(model::extension::artifact_store);
  const model::FlowShortForm& form = *pass.spec().short_form;
  const bool names_one = !form.artifact_store.empty() || !form.artifact_claim.empty();
  if (chosen == nullptr || !names_one || form.artifact_store == *chosen) return;
  errors.push_back(changed(form.artifact_store.empty() ? "spec.artifactClaim" : "spec.artifactStore",
                           "a flow keeps the store that it began with",
                           chosen->empty() ? "a claim of its own" : *chosen));
}

}  // namespace

model::Errors check_update_rules(Pass& pass) {
  model::Errors errors;
  if (pass.record.flow().generation != 0) {
    check_kueue_labels(pass, errors);
    if (pass.is_edited()) check_topology(pass, errors);
    if (pass.is_edited()) check_artifact_store(pass, errors);
  }
  model::AcceptedSettings now{pass.in.flow.meta.kueue, pass.spec().pack_domain, pass.spec().suspend};
  if (errors.empty() && now != pass.record.flow().accepted) pass.record.change_flow().accepted = std::move(now);
  return errors;
}

}  // namespace jobflow::plan
