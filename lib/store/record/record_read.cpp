#include <fmt/core.h>

#include <limits>
#include <set>

#include "base/base64.hpp"
#include "base/numbers.hpp"
#include "model/errors.hpp"
#include "model/words.hpp"
#include "store/record/format_1.hpp"
#include "store/record/node_tags.hpp"
#include "store/record/node_text.hpp"
#include "store/record/record_codec.hpp"

namespace jobflow::store {
namespace {

using json::at;

// Each takes some 400 bytes in memory, and as few as 6 in the record.
constexpr std::size_t max_named_nodes = 20'000;
// Removed ones too. No record that fits has the room for more.
constexpr std::size_t max_item_nodes = 150'000;

std::vector<model::NodeId> ids_at(const json::Value& object, std::string_view key) {
  const std::optional<std::string> bytes = decode_base64(json::text(at(object, key)));
  if (!bytes || bytes->size() % sizeof(model::NodeId) != 0)
    throw UnreadableRecord(fmt::format("{} is no list of ids", key));
  std::vector<model::NodeId> ids(bytes->size() / sizeof(model::NodeId));
  for (std::size_t index = 0; index < bytes->size(); ++index) {
    model::NodeId& id = ids[index / sizeof(model::NodeId)];
    id = id << 8U | static_cast<unsigned char>((*bytes)[index]);
  }
  return ids;
}

model::FlowRecord read_flow(const json::Value& fields) {
  return {
      .generation = number_at(fields, "generation", std::numeric_limits<std::int64_t>::max() / 2),
      .phase = model::value_for<model::Phase>(json::text(at(fields, "phase")), model::phase_words)
                   .value_or(model::Phase::Pending),
      .recheck = json::is_true(at(fields, "recheck")),
      .attempt_floor = count_at(fields, "attemptFloor"),
      .start_time = milliseconds_at(fields, "startedAt"),
      .reopened_at = milliseconds_at(fields, "reopenedAt"),
      .completion_time = milliseconds_at(fields, "endedAt"),
      .idle_since = milliseconds_at(fields, "idleSince"),
      .timed_out_after = model::Duration(number_at(fields, "timedOutAfter", last_millisecond)),
      .interruption = model::value_for<model::Outcome>(json::text(at(fields, "interruption")), model::outcome_words),
      .last_edit = text_at(fields, "lastEdit"),
      .params = text_at(fields, "params"),
      .accepted = {{text_at(fields, "queueName"), text_at(fields, "priorityClass")},
                   text_at(fields, "packDomain"),
                   json::is_true(at(fields, "suspended"))}};
}

class Format2 {
 public:
  Format2(const json::Value& fields, std::string_view flow_name, model::FlowRecord flow)
      : fields_(fields),
        flow_(std::move(flow)),
        tables_{flow_name, std::chrono::floor<std::chrono::seconds>(flow_.start_time.value_or(model::Time()))} {}

  model::Record read() && {
    add_names("steps");
    std::vector<model::NodeId> steps = tables_.ids;
    add_names("removed");
    for (const model::NodeId id : ids_at(fields_, "otherIds")) tables_.ids.push_back(id);
    for (const json::Value& text : json::items(at(fields_, "texts"))) tables_.texts.emplace_back(json::text(text));

    std::string_view lines = json::text(at(fields_, "nodes"));
    for (model::NodeRecord& node : nodes_) {
      const std::string_view line = lines.substr(0, lines.find(';'));
      read_node(line, node.name, node);
      lines.remove_prefix(std::min(lines.size(), line.size() + 1));
    }
    const std::size_t named = nodes_.size();
    model::Record record(std::move(flow_), std::move(nodes_), std::move(steps));
    for (const json::Value& alike : json::items(at(fields_, "items"))) add_items(alike, named, record);
    return record;
  }

 private:
  model::NodeRecord& add(model::NodeRecord node) {
    if (!known_.insert(node.id).second)
      throw UnreadableRecord(fmt::format("{} is there twice", model::shown(node.name)));
    return nodes_.emplace_back(std::move(node));
  }

  void add_names(std::string_view key) {
    const auto names = json::items(at(fields_, key));
    if (nodes_.size() + names.size() > max_named_nodes) throw UnreadableRecord(fmt::format("{} is too long", key));
    for (const json::Value& name : names) {
      if (json::text(name).size() > max_name_bytes)
        throw UnreadableRecord(fmt::format("a name in {} is too long", key));
      const model::NodeId id = tables_.ids.emplace_back(model::node_id(json::text(name)));
      add({.id = id, .group = id, .name = std::string(json::text(name))});
    }
  }

  void add_items(const json::Value& fields, std::size_t named, model::Record& record) {
    const std::size_t position = count_at(fields, "step");
    if (position >= named) throw UnreadableRecord("some items have no step");
    const model::NodeRecord& step = record[tables_.ids[position]];
    const std::vector<model::NodeId> ids = ids_at(fields, "ids");
    if (record.size() + ids.size() > named + max_item_nodes) throw UnreadableRecord("items is too long");
    model::NodeRecord alike{.id = ~step.id, .group = step.id};
    read_node(json::text(at(fields, "node")), step.name, alike);
    std::span<const json::Value> values = json::items(at(fields, "values"));
    for (const model::NodeId id : ids) {
      if (!record.restore(reader_.item_like(alike, id, step.name, values)))
        throw UnreadableRecord(fmt::format("an item of {} is there twice", model::shown(step.name)));
    }
  }

  void read_node(std::string_view line, std::string_view step, model::NodeRecord& node) {
    try {
      reader_.read(line, step, node);
    } catch (const UnreadableRecord& error) {
      throw UnreadableRecord(fmt::format("of step {}, {}", model::shown(step), error.what()));
    }
  }

  const json::Value& fields_;
  model::FlowRecord flow_;
  NodeTables tables_;
  NodeReader reader_{tables_};
  std::vector<model::NodeRecord> nodes_;
  std::set<model::NodeId> known_;
};

}  // namespace

model::Record read_record(const json::Value& holder, const json::Value& status, std::string_view flow) {
  const json::Value& fields = at(holder, "record");
  const std::uint32_t format = count_at(fields, "format");
  if (format == 1) return read_format_1(holder, status, flow, read_flow(fields));
  if (format == record_format) return Format2(fields, flow, read_flow(fields)).read();
  throw UnreadableRecord(
      fmt::format("it has format {}, and this release reads formats 1 and {}", format, record_format));
}

WriteMark read_mark(const json::Value& holder) {
  const std::string_view text = json::text(at(holder, "record", "write"));
  const std::size_t dash = text.rfind('-');
  if (dash == std::string_view::npos) return {};
  std::string_view digits = text.substr(dash + 1);
  std::uint32_t sequence = 0;
  take_number(digits, sequence, 10);
  return {std::string(text.substr(0, dash)), sequence};
}

}  // namespace jobflow::store
