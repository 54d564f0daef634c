#include "cli/past/flow_history.hpp"

#include <fmt/format.h>

#include <span>

#include "base/text.hpp"
#include "cli/past/entries.hpp"
#include "cli/render/pretty_json.hpp"
#include "cli/render/terminal/table.hpp"
#include "cli/render/terminal/words.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t longest_text = 200;

Row heading(std::initializer_list<const char*> titles) {
  Row row;
  for (const char* title : titles) row.push_back(cell(title, Colour::Bold));
  return row;
}

std::span<const PastAttempt> shown_attempts(const HistoryView& history, const FlowLayout& layout) {
  return std::span(history.attempts).last(std::min(history.attempts.size(), layout.most_lines.value_or(SIZE_MAX)));
}

std::string count_of_hidden(const HistoryView& history, const FlowLayout& layout) {
  const std::size_t hidden = history.attempts.size() - shown_attempts(history, layout).size();
  if (hidden == 0) return "";
  return layout.style.paint(Colour::Dim,
                            fmt::format("… and {}; --all lists them", count_of(hidden, "earlier attempt"))) +
         '\n';
}

std::string params_of(const Revision& revision) {
  std::vector<std::string> parts;
  for (const FieldChange& change : revision.params) {
    const std::string after = change.after.empty() ? "(removed)" : shorten(change.after, longest_text);
    parts.push_back(change.before.empty()
                        ? fmt::format("{}={}", change.field, after)
                        : fmt::format("{}: {} → {}", change.field, shorten(change.before, longest_text), after));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

Row gap_before(const Revision& revision) {
  const std::int64_t last = revision.generation - 1;
  const std::int64_t first = revision.generation - revision.unseen_before;
  return {cell(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last), Colour::Dim),
          {},
          {},
          {},
          cell("gap: the operator never saw this, or no longer keeps it", Colour::Dim)};
}

std::string render_revisions(const std::vector<Revision>& revisions, const Style& style) {
  std::vector<Row> rows{heading({"REVISION", "TIME", "MANAGER", "PARAMETERS", "EFFECT"})};
  for (const Revision& revision : revisions) {
    if (revision.unseen_before > 0) rows.push_back(gap_before(revision));
    rows.push_back({cell(std::to_string(revision.generation)), cell(timestamp(revision.time)), cell(revision.manager),
                    cell(params_of(revision)), cell(revision.generation == 1 ? "created" : revision.summary)});
  }
  return render_table(rows, style);
}

Row row_of(const PastAttempt& attempt, const FlowLayout& layout) {
  const model::Note& cause = attempt.cause;
  const std::string why = cause.reason + (cause.reason.empty() || cause.message.empty() ? "" : ": ") + cause.message;
  const bool has_length = attempt.start && (attempt.end || is_live(attempt.state));
  return {cell(attempt.name()),
          cell(std::to_string(attempt.number)),
          cell(std::string(model::to_string(attempt.state)), colour_of(attempt.state)),
          cell(attempt.start ? timestamp(*attempt.start) : ""),
          cell(has_length ? elapsed(*attempt.start, attempt.end.value_or(layout.now)) : ""),
          cell(attempt.pod.empty() ? "" : "saved"),
          cell(layout.wide ? why : shorten(why, longest_text))};
}

void set_if_any(json::Editor& object, std::string_view key, std::string_view text) {
  if (!text.empty()) object.set(key, text);
}

void write(json::Editor entry, const Revision& revision) {
  entry.set("revision", revision.generation).set("time", timestamp(revision.time));
  entry.set("unseenBefore", revision.unseen_before).set_flag("hasSpec", !revision.spec.empty());
  set_if_any(entry, "manager", revision.manager);
  set_if_any(entry, "effect", revision.summary);
  entry.list("changedParams");
  for (const FieldChange& change : revision.params) {
    json::Editor param = entry.append_object("changedParams").set("name", change.field);
    set_if_any(param, "from", change.before);
    set_if_any(param, "to", change.after);
  }
}

void write(json::Editor entry, const PastAttempt& attempt, const std::string& link) {
  entry.set("step", attempt.step).set("attempt", std::int64_t{attempt.number});
  entry.set("state", model::to_string(attempt.state)).set_flag("hasSavedLog", !attempt.pod.empty());
  set_if_any(entry, "item", attempt.item);
  set_if_any(entry, "job", attempt.job);
  set_if_any(entry, "reason", attempt.cause.reason);
  set_if_any(entry, "message", attempt.cause.message);
  set_if_any(entry, "logUrl", link);
  if (attempt.start) entry.set("startTime", timestamp(*attempt.start));
  if (attempt.end) entry.set("completionTime", timestamp(*attempt.end));
}

}  // namespace

HistoryView read_history(Cluster& cluster, const json::Value& flow) {
  const StoredFlow stored(flow);
  HistoryView history{.flow = stored.flow.meta};
  std::vector<store::HistoryEntry> entries;
  try {
    entries = list_entries(cluster, stored.flow.meta.name, stored.flow.root_uid());
  } catch (const RequestError& error) {
    if (error.code != http::forbidden) throw;
    history.notes.push_back(fmt::format("earlier edits and attempts are not shown: {}", error.what()));
  }
  const FlowJobs found = list_jobs(cluster, stored);
  if (found.refusal) history.notes.push_back(fmt::format("some attempts may not be shown: {}", found.refusal->what()));
  if (stored.flow.root_uid() == stored.flow.meta.uid) history.revisions = revisions_of(flow, entries);
  history.attempts = attempts_of(stored, found.jobs, entries);
  return history;
}

std::string render_history(const HistoryView& history, const LogUrl& links, const FlowLayout& layout) {
  const std::string edits = history.revisions.empty() ? "" : render_revisions(history.revisions, layout.style) + '\n';
  if (history.attempts.empty()) return edits + "No attempts.\n";
  std::vector<Row> rows{heading({"STEP", "ATTEMPT", "STATE", "STARTED", "DURATION", "LOG", "CAUSE"})};
  for (const PastAttempt& attempt : shown_attempts(history, layout)) rows.push_back(row_of(attempt, layout));
  return edits + render_table(rows, layout.style) +
         (links.empty() ? count_of_hidden(history, layout) : render_log_links(history, links, layout));
}

std::string render_log_links(const HistoryView& history, const LogUrl& links, const FlowLayout& layout) {
  if (history.attempts.empty()) return "";
  std::vector<Row> rows{heading({"STEP", "ATTEMPT", "LOG SEARCH"})};
  for (const PastAttempt& attempt : shown_attempts(history, layout))
    rows.push_back({cell(attempt.name()), cell(std::to_string(attempt.number)),
                    cell(links.of(history.flow, attempt, layout.now))});
  return '\n' + render_table(rows, layout.style) + count_of_hidden(history, layout);
}

std::string render_history_json(const HistoryView& history, const LogUrl& links, const FlowLayout& layout) {
  json::Document document;
  json::Editor root(document);
  for (const std::string_view list : {"revisions", "attempts", "notes"}) root.list(list);
  for (const Revision& revision : history.revisions) write(root.append_object("revisions"), revision);
  for (const PastAttempt& attempt : shown_attempts(history, layout))
    write(root.append_object("attempts"), attempt, links.of(history.flow, attempt, layout.now));
  for (const std::string& note : history.notes) root.append("notes", note);
  root.set("totalAttempts", static_cast<std::int64_t>(history.attempts.size()));
  return pretty_json(document);
}

}  // namespace jobflow::cli
