#include "cli/ui/browsing/summaries.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "cli/cluster/stored_flow.hpp"
#include "cli/view/advice.hpp"
#include "schedule/status.hpp"
#include "schedule/zone.hpp"
#include "store/fields.hpp"

namespace jobflow::cli::ui {
namespace {

constexpr std::size_t max_headline_bytes = 300;

void write_identity(json::Writer& out, const json::Value& object) {
  const json::Value& metadata = json::at(object, "metadata");
  for (const std::string_view field : {"namespace", "name"}) out.text(field, json::text(json::at(metadata, field)));
}

}  // namespace

std::string summarize_flow(const json::Value& object) {
  const FlowView flow = view_any_flow(object);
  json::Writer out;
  write_identity(out, object);
  out.text("creationTimestamp", json::text(json::at(object, "metadata", "creationTimestamp")));
  out.text("status", flow.summary());
  // The status is one word, and several things can be true of a flow at once.
  const bool has_failed_part = std::ranges::any_of(flow.steps, [](const StepView& step) {
    return step.state == model::StepState::Failed || step.counts.failed > 0;
  });
  out.flag("hasFailure", flow.phase == model::Phase::Failed || (has_failed_part && !flow.ended()));
  out.flag("awaitsApproval",
           std::ranges::any_of(flow.steps, [](const StepView& step) { return !step.approval.empty(); }));
  out.text("progress", flow.progress());
  out.text("headline", shorten(headline(flow), max_headline_bytes));
  store::write_time(out, "startTime", flow.start_time);
  store::write_time(out, "completionTime", flow.completion_time);
  out.text_if_any("root", flow.root);
  out.text_if_any("schedule", json::text(json::at(object, "metadata", "labels", model::key::schedule)));
  return out.finish();
}

std::string summarize_schedule(const json::Value& object) {
  const json::Value& spec = json::at(object, "spec");
  const schedule::CronStatus status = schedule::read_status(object);
  json::Writer out;
  write_identity(out, object);
  out.text("uid", json::text(json::at(object, "metadata", "uid")));
  out.number("generation", json::integer(json::at(object, "metadata", "generation")).value_or(0));
  out.text("label", model::label_value(json::text(json::at(object, "metadata", "name"))));
  for (const std::string_view field : {"schedule", "timeZone"}) out.text(field, json::text(json::at(spec, field)));
  out.flag("suspended", json::is_true(json::at(spec, "suspend")));
  out.text_if_any("problem", status.problem.message);
  store::write_time(out, "lastTime", status.last);
  out.list("recent", [&] {
    for (const auto& run : status.recent) {
      out.object_item([&] {
        store::write_time(out, "time", run.first);
        out.text("flow", run.second.flow);
        out.text("outcome", run.second.outcome);
      });
    }
  });
  const schedule::Zone zone = schedule::Zone::find(json::text(json::at(spec, "timeZone"))).value_or(schedule::Zone());
  if (status.next) out.text("nextTime", zone.format(*status.next));
  return out.finish();
}

}  // namespace jobflow::cli::ui
