#include <fmt/format.h>

#include "base/base64.hpp"
#include "store/record/node_text.hpp"
#include "store/record/record_codec.hpp"

namespace jobflow::store {
namespace {

std::string encode_ids(std::span<const model::NodeId> ids) {
  std::string bytes;
  for (const model::NodeId id : ids) {
    for (unsigned shift = 64; shift != 0;) bytes += static_cast<char>(id >> (shift -= 8));
  }
  return encode_base64(bytes);
}

void write_flow(json::Writer& out, const model::FlowRecord& flow) {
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
  out.flag("recheck", flow.recheck);
  out.flag("suspended", flow.accepted.suspended);
  out.text_if_any("queueName", flow.accepted.kueue.queue_name);
  out.text_if_any("priorityClass", flow.accepted.kueue.priority_class);
  out.text_if_any("packDomain", flow.accepted.pack_domain);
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
    if (node.is_item()) lines[node.group][writer.write(node, record[node.group].name)].push_back(node.id);
  }
  if (lines.empty()) return;
  out.list("items", [&] {
    for (std::size_t step = 0; step < named.size(); ++step) {
      for (const auto& alike : lines[named[step]]) {
        out.object_item([&] {
          out.number("step", static_cast<std::int64_t>(step));
          out.text("node", alike.first);
          out.text("ids", encode_ids(alike.second));
          write_output_values(out, record, alike.second);
        });
      }
    }
  });
}

}  // namespace

void write_record(json::Writer& out, std::string_view flow, const model::Record& record, const WriteMark& mark,
                  Detail detail, const ExplainedItems& explained) {
  out.number("format", record_format);
  out.text("write", fmt::format("{}-{}", mark.writer, mark.sequence));
  write_flow(out, record.flow());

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
