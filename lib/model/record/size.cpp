#include "model/record/size.hpp"

#include <algorithm>

#include "model/step_result.hpp"

namespace jobflow::model {
namespace {

// These decide which flows are valid, so none may grow. A test fills a record to the brim.
constexpr std::size_t step_bytes = 130;     // a node's state and numbers
constexpr std::size_t flow_bytes = 48'000;  // the conditions, and the record's own fields
constexpr std::size_t reference_bytes = 8;
constexpr std::size_t past_run_bytes = 48;

constexpr std::size_t param_bytes = 8;
constexpr std::size_t lock_wait_bytes = 30;
// Items that have fared alike share all but their ids. Those that are live at one time may all differ.
constexpr std::size_t item_id_bytes = 11;
constexpr std::size_t most_distinct_items = 2000;

std::size_t definition_bytes(const Step& step, const FlowSpec& spec) {
  constexpr std::size_t part_bytes = 1 + Definition::digest_length;
  // The short form has six parts, and fanning out two, in the run's definition and in a newer one.
  const bool fans_out = step.for_each || !step.short_form->results_of.empty();
  const std::size_t short_form = (step.short_form || spec.short_form ? 12 : 0) + (fans_out ? 4 : 0);
  const StepShortForm& form = *step.short_form;
  const std::size_t files =
      (form.script.empty() ? 0 : 2) + (form.uses_artifacts() ? 4 : 0) + (step.is_sub_flow() ? 2 : 0);
  return part_bytes * (short_form + files + (step.template_name != step.name ? 1 : 0) + (step.patch.empty() ? 0 : 1));
}

std::size_t key_bytes(const Step& step) {
  return step.has_cache() && step.short_form->outputs.empty() ? recorded_key_length + 3 : 0;
}

}  // namespace

std::size_t largest_record_bytes(const FlowSpec& spec) {
  std::size_t bytes = flow_bytes + param_bytes * spec.short_form->params.size();
  for (const Step& step : spec.steps) {
    bytes +=
        step_bytes + step.name.size() + definition_bytes(step, spec) + reference_bytes * step.depends_on.targets.size();
    bytes += key_bytes(step) + (step.short_form->locks.empty() ? 0 : lock_wait_bytes + step.name.size());
    if (step.for_each && step.for_each->list) bytes += item_record_bytes(step, step.for_each->list->size());
  }
  return bytes;
}

std::size_t item_record_bytes(const Step& step, std::size_t items) {
  // A child flow that was edited keeps its name, which then stands in the record and gives the item a line of its own.
  return (item_id_bytes + (step.is_sub_flow() ? step_bytes : 0)) * items +
         key_bytes(step) * std::min(items, max_nodes_with_keys) +
         step_bytes * std::min({items, std::size_t{step.for_each->parallelism}, most_distinct_items});
}

std::size_t output_bytes(const TextMap& outputs) {
  constexpr std::size_t entry_bytes = 16;
  constexpr std::size_t escape_bytes = 5;
  // The API server's JSON also escapes what is special in HTML, and two line separators that start with this byte.
  const auto is_escaped = [](unsigned char byte) {
    return byte < ' ' || std::string_view("\"\\<>&\xE2").find(static_cast<char>(byte)) != std::string_view::npos;
  };
  std::size_t bytes = 0;
  for (const auto& [name, value] : outputs) {
    bytes += entry_bytes + name.size() + value.size() + escape_bytes * std::ranges::count_if(value, is_escaped);
  }
  return bytes;
}

std::size_t output_bytes(const Record& record) {
  std::size_t bytes = 0;
  for (const NodeRecord& node : record.nodes()) bytes += output_bytes(*node.run.outputs);
  return bytes;
}

std::size_t leftover_record_bytes(const Record& record, const Flow& flow) {
  std::size_t bytes = 0;
  std::vector<std::size_t> items(record.steps().size());
  for (const NodeRecord& node : record.nodes()) {
    if (node.is_item()) {
      const std::optional<StepIndex> step = record.step_of(node.id);
      if (step) {
        items[*step] += node.weight();
      } else {
        bytes += item_id_bytes * node.weight();
      }
      continue;
    }
    if (!record.in_spec(node.id)) bytes += step_bytes + node.name.size() + node.run.definition.text().size();
    bytes += reference_bytes * node.after.size();
    for (const PastRun& past : node.past) bytes += past_run_bytes + reference_bytes * past.after.size();
  }
  for (StepIndex step = 0; step < record.steps().size(); ++step) {
    bytes -= reference_bytes * std::min(record[record.steps()[step]].after.size(), flow.graph.targets[step].size());
    const ForEach* for_each = flow.spec.steps[step].for_each.get();
    if (for_each != nullptr && !for_each->list) bytes += item_record_bytes(flow.spec.steps[step], items[step]);
  }
  return bytes;
}

}  // namespace jobflow::model
