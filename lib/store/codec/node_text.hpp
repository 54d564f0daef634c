// One node of a record as a line of text, such as "S a2 ^0-3,5:2".
#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "json/json.hpp"
#include "store/codec/detail.hpp"

namespace jobflow::store {

// The tables that the lines of one record share. A line refers to their entries by position.
struct NodeTables {
  std::string_view flow;
  model::Time epoch;               // the times in model::NodeDetails are stored as offsets from this
  std::vector<model::NodeId> ids;  // steps, then removed steps, then nodes that are only referred to
  std::vector<std::string> texts;
};

class NodeWriter {
 public:
  // The writer adds to `tables` the ids and texts that they lack.
  NodeWriter(NodeTables& tables, Detail detail, const ExplainedItems& explained);

  // `step` is the name of the node's step. The result is valid until the next call.
  const std::string& write(const model::NodeRecord& node, std::string_view step);

 private:
  void number(char tag, std::int64_t value);
  void word(char tag, std::string_view value);
  void text(char tag, const std::string& value);
  void runs(const model::RunRefs& after);
  void timer(char tag, model::Time time, const model::NodeRecord& node);
  void write_job(const model::NodeRecord& node, std::string_view step);
  void write_run(const model::NodeRecord& node);
  void write_values(const model::NodeRecord& node);
  void write_details(const model::NodeRecord& node);

  NodeTables& tables_;
  const Detail detail_;
  MessageBudget messages_;
  const ExplainedItems& explained_;
  std::unordered_map<model::NodeId, std::uint32_t> positions_;
  std::map<std::string, std::int64_t> text_positions_;
  std::string line_;
  const model::RunRefs* last_after_ = nullptr;  // the trace written last, which the next item likely shares
  std::string last_ranges_;
};

class NodeReader {
 public:
  explicit NodeReader(const NodeTables& tables) : tables_(tables) {}

  // Fills in all but the node's id, group and name, and an item's job and the values of its outputs. Throws
  // UnreadableRecord.
  void read(std::string_view line, std::string_view step, model::NodeRecord& node);
  // Makes one of the items that share the line read last, which `alike` was read from. The values of the item's outputs
  // are taken off the front of `values`.
  model::NodeRecord item_like(const model::NodeRecord& alike, model::NodeId id, std::string_view step,
                              std::span<const json::Value>& values);

 private:
  void read_field(char tag, std::string_view value, model::NodeRecord& node);
  void read_skip(char tag, std::string_view value, model::NodeRecord& node);
  void read_value(char tag, std::string_view value, model::NodeRecord& node);
  void read_detail(char tag, std::string_view value, model::NodeDetails& details);
  const std::string& text(std::string_view position);
  model::RunRefs runs(std::string_view ranges);
  void spend(std::size_t bytes);

  const NodeTables& tables_;
  std::optional<std::size_t> job_length_;
  model::TextMap outputs_;
  model::TextMap extensions_;
  model::PodFailure pod_failure_;
  std::size_t bytes_ = 0;  // the memory that the nodes read so far take
};

}  // namespace jobflow::store
