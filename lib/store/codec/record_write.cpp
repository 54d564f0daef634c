#include <fmt/format.h>

#include "model/words.hpp"
#include "store/codec/item_ids.hpp"
#include "store/codec/node_text.hpp"
#include "store/codec/record_codec.hpp"

namespace jobflow::store {
namespace {

void write_flow(json::Writer& out, const model::Record& record) {
  const model::FlowRecord& flow = record.flow();
  const auto time = [&](std::string_view key, std::optional<model::Time> value) {
    if (value) out.number(key, value->time_since_epoch().count());
  };
  out.number("generation", flow.generation);
  out.text("phase", model::to_string(flow.phase));
  time("startedAt", flow.start_time);
  time("reopenedAt", flow.reopened_at);
  time("endedAt", flow.completion_time);
  time("idleSince", flow.idle_since);
  if (flow.timed_out()) out.number("timedOutAfter", flow.timed_out_after.count());
  if (flow.interruption) out.text("interruption", model::to_string(*flow.interruption));
  out.text_if_any("lastEdit", flow.last_edit);
  out.text_if_any("params", flow.params);
  if (flow.attempt_floor != 0) out.number("attemptFloor", flow.attempt_floor);
  // The next reader must see that the migration is not finished.
  const bool is_migrated = flow.halt && !record.owes_recheck();
  out.text_if_any("halt", is_migrated ? model::word_for(*flow.halt, model::halt_words) : "Unknown");
  if (flow.skip_number != 0) out.number("skipNumber", -flow.skip_number);
  if (flow.reopenings != 0) out.number("reopenings", flow.reopenings);
  out.flag("recheck", flow.recheck);
  out.flag("suspended", flow.accepted.suspended);
  out.text_if_any("queueName", flow.accepted.kueue.queue_name);
  out.text_if_any("priorityClass", flow.accepted.kueue.priority_class);
  out.text_if_any("packDomain", flow.accepted.pack_domain);
  out.texts_if_any("extensions", *flow.extensions);
}

template <class Texts>
void write_texts(json::Writer& out, std::string_view key, const Texts& texts) {
  if (std::ranges::empty(texts)) return;
  out.list(key, [&] {
    for (const std::string& text : texts) out.text_item(text);
  });
}

void write_output_values(json::Writer& out, const model::Record& record, std::span<const model::NodeId> alike) {
  const model::Run& first = record[alike.front()].run;
  if (!first.outputs && first.result_key.empty()) return;
  out.list("values", [&] {
    for (const model::NodeId id : alike) {
      for (const std::string& value : std::views::values(*record[id].run.outputs)) out.text_item(value);
      if (!first.result_key.empty()) out.text_item(*record[id].run.result_key);
    }
  });
}

// Items of one step that have fared alike share a line, so each costs only its id.
void write_items(json::Writer& out, const model::Record& record, std::span<const model::NodeId> named,
                 NodeWriter& writer) {
  std::map<model::NodeId, std::map<std::string, std::vector<model::NodeId>>> lines;  // by step
  for (const model::NodeRecord& node : record.nodes()) {
    if (!node.is_item() || node.weight() == 0) continue;
    auto& of_step = lines[node.group];
    if (!node.is_backlog()) of_step[writer.write(node, record[node.group].name)].push_back(node.id);
  }
  if (lines.empty()) return;
  out.list("items", [&] {
    for (std::size_t step = 0; step < named.size(); ++step) {
      const auto write_entry = [&](const std::string& line, const auto& write_members) {
        out.object_item([&] {
          out.number("step", static_cast<std::int64_t>(step));
          out.text("node", line);
          write_members();
        });
      };
      for (const auto& alike : lines[named[step]]) {
        write_entry(alike.first, [&] {
          out.text("ids", encode_ids(alike.second));
          write_output_values(out, record, alike.second);
        });
      }
      if (const model::NodeRecord* backlog = record.backlog_of(named[step]))
        write_entry(writer.write(*backlog, record[named[step]].name), [&] { write_backlog(out, record, *backlog); });
    }
  });
}

}  // namespace

void write_record(json::Writer& out, std::string_view flow, const model::Record& record, const WriteMark& mark,
                  Detail detail, const ExplainedItems& explained) {
  out.number("format", record_format);
  out.text("write", fmt::format("{}-{}", mark.writer, mark.sequence));
  write_flow(out, record);

  const model::Time epoch = std::chrono::floor<std::chrono::seconds>(record.flow().start_time.value_or(model::Time()));
  NodeTables tables{flow, epoch, record.steps()};
  for (const model::NodeRecord& node : record.nodes()) {
    if (!node.is_item() && !record.in_spec(node.id)) tables.ids.push_back(node.id);
  }
  const std::vector<model::NodeId> named = tables.ids;
  const auto name_of = std::views::transform([&](model::NodeId id) -> const std::string& { return record[id].name; });
  write_texts(out, "steps", record.steps() | name_of);
  write_texts(out, "removed", std::span(named).subspan(record.steps().size()) | name_of);

  NodeWriter writer(tables, detail, explained);
  std::string lines;
  for (const model::NodeId id : named)
    lines.append(lines.empty() ? "" : ";").append(writer.write(record[id], record[id].name));
  out.text_if_any("nodes", lines);
  write_items(out, record, named, writer);
  out.text_if_any("otherIds", encode_ids(std::span(tables.ids).subspan(named.size())));
  write_texts(out, "texts", tables.texts);
}

}  // namespace jobflow::store
