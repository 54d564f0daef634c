// Works out what an edit of one stored flow would do, for commands that make the edit themselves.
#pragma once

#include "cli/cluster/cluster.hpp"
#include "cli/render/terminal/console.hpp"
#include "cli/view/plan_view.hpp"

namespace jobflow::cli {

struct EditPreview {
  FlowPlan plan;
  model::Errors refusals;  // if there are any, the plan is empty
};

// `edited` is the server's answer to a dry run of an edit of `stored`.
EditPreview preview_edit(Cluster& cluster, const json::Value& stored, const json::Value& edited,
                         const Console& console);

}  // namespace jobflow::cli
