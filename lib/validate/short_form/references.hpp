// Finds and checks the references of a flow.
#pragma once

#include <string>
#include <vector>

#include "json/json.hpp"
#include "model/flow.hpp"
#include "validate/field.hpp"

namespace jobflow::validate {

struct SearchedStep {
  model::StepShortForm form;
  std::shared_ptr<const model::ForEach> for_each;
  std::vector<std::string> implied_targets;  // sorted
};

struct Searched {
  json::Document filled;  // the spec with its parameters, and with a stand-in for each value that a step will give
  std::vector<SearchedStep> steps;
};

// Checks every reference in the spec and reports bad ones in `flow.errors`. It also sets `flow.spec.short_form`.
Searched search_references(const Field& spec, model::Flow& flow);

// The steps are first read from Searched::filled, which has stand-ins. This puts their references back, gives them
// their short form and `forEach`, and makes each depend on the steps that it refers to.
void restore_references(const json::Value& spec, std::vector<SearchedStep> searched, model::Flow& flow);

// A step with a `when`, `strategy` or `probe` of its own gains no targets, so it must refer only to its ancestors.
void check_referenced_ancestors(model::Flow& flow);

}  // namespace jobflow::validate
