#include <utility>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "store/codec/node_tags.hpp"
#include "store/codec/node_text.hpp"

namespace jobflow::store {

NodeWriter::NodeWriter(NodeTables& tables, Detail detail, const ExplainedItems& explained)
    : tables_(tables), detail_(detail), messages_(detail), explained_(explained) {
  for (const model::NodeId id : tables.ids) positions_.emplace(id, positions_.size());
}

const std::string& NodeWriter::write(const model::NodeRecord& node, std::string_view step) {
  line_ = state_letters[static_cast<std::size_t>(node.state)];
  if (node.attempt != implied_attempt(node.state)) number(tag::attempt, node.attempt);
  if (node.skip_cause != model::SkipCause::None) number(tag::skip_cause, static_cast<int>(node.skip_cause));
  if (node.skip.number != 0) number(tag::skip_number, -node.skip.number);
  if (node.skip.if_digest != 0) number(tag::if_digest, node.skip.if_digest);
  if (node.skip.for_failed_twin) word(tag::for_failed_twin, "");
  if (node.cancelling) word(node.aborted ? tag::aborted : tag::cancelling, "");
  if (node.reopened) word(tag::reopened, "");
  if (node.rerun != 0) number(tag::rerun, node.rerun);
  if (node.retry_failed != 0) number(tag::retry_failed, node.retry_failed);
  if (node.must_run) word(tag::must_run, "");
  if (node.unlisted) word(tag::unlisted, "");
  text(tag::pack_domain, node.pack_domain);
  text(tag::reason, node.reason);
  write_job(node, step);
  write_run(node);
  write_details(node);
  return line_;
}

void NodeWriter::write_job(const model::NodeRecord& node, std::string_view step) {
  // Hashing 100,000 names would take longer than all the rest. Only a child flow that was edited has another name.
  const bool may_be_edited_child =
      node.attempt > 1 && (!node.has_run() || !node.run.definition[model::Definition::Part::Params].empty());
  if (node.is_item() && node.state != model::NodeState::Live && !node.cancelling && !may_be_edited_child) {
    if (node.attempt != 0) number(tag::job_length, std::ssize(node.job));
    return;
  }
  if (node.job == derived_job(tables_.flow, step, node)) return;
  if (node.job != derived_job(tables_.flow, step, node, node.job.size())) return text(tag::job, node.job);
  number(tag::job_length, std::ssize(node.job));
}

void NodeWriter::write_run(const model::NodeRecord& node) {
  const model::Run& run = node.run;
  if (run.number != node.attempt * implied_attempt(node.state)) number(tag::run, run.number);
  if (run.retries != 0) number(tag::retries, run.retries);
  if (node.state == model::NodeState::Backoff) timer(tag::retry_at, run.retry_at, node);
  if (run.running_since != model::Time()) {
    timer(tag::running_since, run.running_since, node);
  } else if (run.was_running) {
    word(tag::was_running, "");
  }
  // Only the failure policy needs these.
  if (detail_ != Detail::RecordOnly || node.state == model::NodeState::AttemptFailed) {
    text(tag::pod_cause, run.pod_failure->cause);
    if (run.pod_failure->exit_code) number(tag::exit_code, *run.pod_failure->exit_code);
  }
  if (run.outdated) word(tag::outdated, "");
  if (node.is_item()) {
    text(tag::item_definition, run.definition.text());
  } else if (!run.definition.text().empty()) {
    word(tag::definition, run.definition.text());
  }
  if (run.newer_definition) word(tag::newer_definition, run.newer_definition->text());
  write_values(node);
  runs(*node.after);
  for (const model::PastRun& past : node.past) {
    number(tag::past_run, past.number);
    runs(past.after);
  }
}

void NodeWriter::write_values(const model::NodeRecord& node) {
  for (const auto& [name, value] : *node.run.outputs) {
    text(tag::output_name, name);
    if (!node.is_item()) text(tag::output_value, value);
  }
  if (!node.run.result_key.empty()) word(tag::result_key, node.is_item() ? std::string_view() : *node.run.result_key);
  for (const auto& [name, value] : *node.run.extensions) {
    text(tag::extension_name, name);
    text(tag::extension_value, value);
  }
  // No room is set aside for these. A run without a digest takes today's.
  if (detail_ == Detail::RecordOnly) return;
  const model::TemplateUse& use = node.run.made_from;
  if (use.digest != 0) number(tag::template_digest, static_cast<std::int64_t>(use.digest));
  if (use.newer != 0) number(tag::newer_template, static_cast<std::int64_t>(use.newer));
  if (use.kept) word(tag::template_kept, "");
  if (node.rerun_at != model::Time()) number(tag::rerun_at, node.rerun_at.time_since_epoch().count());
}

void NodeWriter::write_details(const model::NodeRecord& node) {
  const model::NodeDetails& details = node.details;
  const auto time = [&](char tag, std::optional<model::Time> value) {
    if (value) number(tag, std::chrono::floor<std::chrono::seconds>(*value - tables_.epoch).count());
  };
  // The times of 100,000 items would leave no two of them alike.
  const Detail detail = node.is_item() ? std::max(detail_, Detail::Lean) : detail_;
  const bool with_messages = node.is_item() ? explained_.contains(node.id) : messages_.keeps(node);
  if (with_messages) text(tag::message, shorten(details.message, max_message_bytes));
  if (details.block) text(tag::block_reason, details.block->reason);
  if (details.block && with_messages) text(tag::block_message, shorten(details.block->message, max_message_bytes));
  if (!details.rerun_cause.empty() && !node.finished()) {
    text(tag::rerun_cause, detail <= Detail::Brief ? details.rerun_cause : "of an edit");
  }
  if (detail > Detail::Brief) return;
  time(tag::start_time, details.start_time);
  time(tag::completion_time, details.completion_time);
  if (detail > Detail::Full) return;
  for (const model::PhaseChange& change : details.history) {
    text(tag::phase, change.volcano_phase);
    time(tag::phase_time, change.since);
  }
}

void NodeWriter::word(char tag, std::string_view value) {
  line_.append({' ', tag}).append(value);
}

void NodeWriter::number(char tag, std::int64_t value) {
  word(tag, "");
  append_number(line_, value, number_base);
}

// An item's is rounded up, so that many share a line. After a restart, its timer may ring that much later.
void NodeWriter::timer(char tag, model::Time time, const model::NodeRecord& node) {
  if (node.is_item()) time = std::chrono::ceil<std::chrono::seconds>(time);
  if (node.is_item() && detail_ == Detail::RecordOnly) time = std::chrono::ceil<std::chrono::minutes>(time);
  number(tag, time.time_since_epoch().count());
}

void NodeWriter::text(char tag, const std::string& value) {
  if (value.empty()) return;
  const auto [entry, is_new] = text_positions_.try_emplace(value, std::ssize(tables_.texts));
  if (is_new) tables_.texts.push_back(value);
  number(tag, entry->second);
}

void NodeWriter::runs(const model::RunRefs& after) {
  if (after.empty()) return;
  if (std::exchange(last_after_, &after) == &after) return word(tag::after, last_ranges_);
  std::vector<model::PlacedRun> placed;
  placed.reserve(after.size());
  for (const auto [node, run] : after) {
    const auto [entry, is_new] = positions_.try_emplace(node, tables_.ids.size());
    if (is_new) tables_.ids.push_back(node);
    placed.push_back({entry->second, run});
  }
  last_ranges_ = model::encode_ranges(std::move(placed), number_base);
  word(tag::after, last_ranges_);
}

}  // namespace jobflow::store
