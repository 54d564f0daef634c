// The operator's next pass over a spec that is not stored yet, for the webhook and the plugin alike.
#pragma once

#include <set>

#include "model/status.hpp"
#include "plan/plan.hpp"

namespace jobflow::plan {

struct Preview {
  std::vector<Change> changes;                              // of several for one step, the last one tells the outcome
  std::map<std::string, std::string, std::less<>> skipped;  // each step that is skipped afterwards, and why
  std::map<std::string, std::string, std::less<>> cancelled_jobs;  // by step
  std::set<std::string, std::less<>> behind_templates;  // steps whose runs stay, though their templates have changed
  model::Errors refusals;                               // if there are any, `changes` says what the edit asks for
};

// `flow` must be valid and have the generation that it will be stored with. `jobs` are the flow's, if the caller knows
// them: they bring a lagging record up to date. So do `templates`.
Preview preview(const model::Flow& flow, const model::StoredStatus& stored, const model::JobTable* jobs = nullptr,
                const model::TemplateDigests* templates = nullptr, model::Time now = {});

}  // namespace jobflow::plan
