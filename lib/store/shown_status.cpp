#include "store/shown_status.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "json/hash.hpp"
#include "store/codec/node_tags.hpp"
#include "store/fields.hpp"

namespace jobflow::store {
namespace {

void write_conditions(json::Writer& out, const model::Status& status) {
  out.list("conditions", [&] {
    for (const model::Condition& condition : status.conditions)
      write_condition(out, condition, status.observed_generation);
  });
}

void write_attempt(json::Writer& out, std::string_view flow, const model::NodeRecord& node, Detail detail) {
  if (node.has_fanned_out()) return;
  const bool bare = detail == Detail::Bare;
  const bool implied = bare && node.attempt == 1 && node.has_run();
  if (node.attempt != 0 && !implied) out.number("attempt", node.attempt);
  const bool derivable = bare && (node.job == derived_job(flow, node.name, node) ||
                                  node.job == derived_job(flow, node.name, node, node.job.size()));
  if (!derivable) out.text_if_any("job", node.job);
}

void write_note(json::Writer& out, const model::StepStatus& step, Detail detail, bool keeps_message) {
  using enum model::StepState;
  const bool routine = step.note.reason == "WaitingForTargets" && detail != Detail::Full;
  const bool has_message = keeps_message && !routine;
  const bool notable = step.state == Failed || step.state == Blocked || step.state == Succeeded;
  if (notable || (detail <= Detail::Lean && !routine)) out.text_if_any("reason", step.note.reason);
  if (has_message) out.text_if_any("message", shorten(step.note.message, max_message_bytes));
}

void write_values(json::Writer& out, const model::Run& run, Detail detail) {
  out.flag("templateChanged", run.made_from.newer != 0);
  if (run.pod_failure->exit_code) out.number("exitCode", *run.pod_failure->exit_code);
  if (detail <= Detail::Lean) write_products(out, *run.outputs);
}

void write_item(json::Writer& out, const model::NodeRecord& node, const model::ItemStatus& item, Detail detail,
                MessageBudget& messages) {
  out.text("item", item.label);
  out.text("state", model::to_string(item.status.state));
  out.text_if_any("job", node.job);
  if (!node.job.empty()) out.number("attempt", node.attempt);
  write_note(out, item.status, detail, messages.keeps(node));
  out.flag("outdated", node.run.outdated);
  write_values(out, node.run, detail);
}

void write_items(json::Writer& out, const model::Record& record, const model::ItemsStatus& items, Detail detail,
                 MessageBudget& messages) {
  constexpr std::size_t most_when_lean = 20;
  for (const auto& [key, count] : items.counts.shown()) out.number(key, static_cast<std::int64_t>(count));

  const auto is_shown = [&](const model::ItemStatus& item) {
    return detail <= Detail::Brief || item.status.state == model::StepState::Failed;
  };
  auto shown = items.list | std::views::filter(is_shown) |
               std::views::take(detail <= Detail::Brief ? items.list.size() : most_when_lean);
  if (detail > Detail::Lean || shown.empty()) return;
  out.list("list", [&] {
    for (const model::ItemStatus& item : shown)
      out.object_item([&] { write_item(out, record[item.status.node], item, detail, messages); });
  });
}

std::string progress_of(const model::Record& record, const model::Status& status) {
  std::size_t done = 0;
  std::size_t total = 0;
  for (const model::StepStatus& step : status.steps) {
    const bool by_items = step.items && step.items->counts.total > 0;
    done += by_items ? step.items->counts.done : static_cast<std::size_t>(record[step.node].done());
    total += by_items ? step.items->counts.total : 1;
  }
  return fmt::format("{}/{}", done, total);
}

std::uint64_t fingerprint_without(const json::Value& object, std::initializer_list<std::string_view> keys) {
  std::uint64_t sum = 0;
  for (const auto& field : json::members(object)) {
    // Format 1 wrote an empty `job` for a step whose job it had forgotten.
    const bool empty = field.value.IsString() && json::text(field.value).empty();
    if (empty || std::ranges::find(keys, json::text(field.name)) != keys.end()) continue;
    sum += (json::fingerprint(field.name) | 1U) * json::fingerprint(field.value);
  }
  return sum;
}

}  // namespace

void write_summary(json::Writer& out, const model::Record& record, const model::Status& status,
                   bool conditions_in_state) {
  out.number("observedGeneration", status.observed_generation);
  out.object("state", [&] {
    out.text("phase", model::to_string(record.flow().phase));
    if (conditions_in_state) write_conditions(out, status);
  });
  out.text("progress", progress_of(record, status));
  write_time(out, "startTime", record.flow().start_time);
  write_time(out, "completionTime", record.flow().completion_time);
  if (!conditions_in_state) write_conditions(out, status);
  write_products(out, status.outputs);
}

ExplainedItems write_steps(json::Writer& out, std::string_view flow, const model::Record& record,
                           const model::Status& status, Detail detail) {
  if (detail == Detail::RecordOnly) return {};
  MessageBudget messages(detail);
  out.list("steps", [&] {
    for (const model::StepStatus& step : status.steps) {
      const model::NodeRecord& node = record[step.node];
      out.object_item([&] {
        out.text("name", node.name);
        out.text("state", model::to_string(step.state));
        write_attempt(out, flow, node, detail);
        write_note(out, step, detail, messages.keeps(node));
        out.text_if_any("approval", step.approval);
        out.flag("outdated", node.run.outdated && node.has_run());
        write_values(out, node.run, detail);
        if (step.items && node.run.made_from.newer == 0)
          out.flag("templateChanged", step.items->counts.template_changed);
        if (detail <= Detail::Brief) {
          write_time(out, "startTime", node.details.start_time);
          write_time(out, "completionTime", node.details.completion_time);
        }
        out.text_if_any("definition", node.run.definition.shown());
        if (node.run.retries != 0) out.number("retries", node.run.retries);
        if (node.rerun != 0) out.number("rerun", node.rerun);
        if (step.items) out.object("items", [&] { write_items(out, record, *step.items, detail, messages); });
      });
    }
  });
  return messages.items();
}

std::uint64_t shown_fingerprint(const json::Value& status) {
  std::uint64_t fingerprint = fingerprint_without(status, {"record", "steps"});
  for (const json::Value& step : json::items(json::at(status, "steps"))) {
    // These three are parts of a format 1 record.
    fingerprint = fingerprint * 31 + fingerprint_without(step, {"record", "after", "run"});
  }
  return fingerprint;
}

}  // namespace jobflow::store
