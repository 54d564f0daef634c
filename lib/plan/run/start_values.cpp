#include "plan/run/start_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "model/values/requirements.hpp"
#include "model/values/resolve.hpp"

namespace jobflow::plan {
namespace {

using Kind = model::Reference::Kind;

// No job could take more.
constexpr std::size_t max_results_bytes = std::size_t{1} << 20U;

// Numbers by their size, and before all else.
bool comes_before(const model::ItemValue& left, const model::ItemValue& right) {
  const auto rank = [](const model::ItemValue& value) {
    const std::optional<double> number = model::parse_number(value.text);
    return std::tuple<std::string_view, bool, double, std::string_view>(value.name, !number, number.value_or(0),
                                                                        value.text);
  };
  return rank(left) < rank(right);
}

std::string outputs_json(const model::TextMap& outputs) {
  std::string members;
  for (const auto& [name, value] : outputs)
    members += fmt::format("{}{}:{}", members.empty() ? "" : ",", quote(name), quote(value));
  return "{" + members + "}";
}

std::string results_of(const Nodes& nodes, const Group& group) {
  std::vector<std::pair<model::Item, std::string>> results;
  std::size_t bytes = 0;
  for (const NodeIndex index : group.items()) {
    const model::NodeRecord& node = *nodes[index].record;
    if (node.state != model::NodeState::Succeeded) continue;
    model::Item item = nodes.item(index);
    std::string entry =
        fmt::format(R"({{"item":{},"outputs":{}}})", model::item_json(item), outputs_json(*node.run.outputs));
    bytes += entry.size();
    if (bytes > max_results_bytes) {
      throw model::InvalidValue(
          fmt::format("the results of {} take more than {} bytes; pass them through the workspace", group.step->name,
                      max_results_bytes));
    }
    results.emplace_back(std::move(item), std::move(entry));
  }
  std::ranges::sort(results, [](const auto& left, const auto& right) {
    return std::ranges::lexicographical_compare(left.first, right.first, comes_before);
  });
  std::string list;
  for (const std::string& entry : std::views::values(results)) list.append(list.empty() ? "" : ",").append(entry);
  return "[" + list + "]";
}

class StartValues {
 public:
  StartValues(const Pass& pass, const Nodes& nodes, NodeIndex index, model::Outcome outcome)
      : record_(&pass.record),
        jobs_(&pass.in.jobs),
        nodes_(&nodes),
        index_(index),
        item_(nodes.item(index)),
        of_flow_(model::start_values(pass.in.flow, pass.record, pass.in.jobs, outcome)) {}

  std::optional<std::string_view> operator()(const model::Reference& reference) {
    if (reference.kind == Kind::ItemValue) return item_value(reference);
    if (!reference.names_step()) return of_flow_(reference);
    const GroupIndex step = *record_->step_of(model::node_id(reference.step));
    if (reference.kind != Kind::Results)
      return model::value_of(*(*nodes_)[nodes_->counterpart(index_, step)].record, *jobs_, reference);
    if (!results_.contains(step)) results_[step] = results_of(*nodes_, nodes_->groups()[step]);
    return results_[step];
  }

 private:
  std::string_view item_value(const model::Reference& reference) const {
    const auto value = std::ranges::find(item_, reference.name, &model::ItemValue::name);
    if (value == item_.end()) throw model::InvalidValue(fmt::format("the item has no value for {}", reference.text));
    return value->text;
  }

  const model::Record* record_;
  const model::JobTable* jobs_;
  const Nodes* nodes_;
  NodeIndex index_;
  model::Item item_;
  model::Resolve of_flow_;
  std::map<GroupIndex, std::string> results_;
};

}  // namespace

model::Resolve start_values(const Pass& pass, const Nodes& nodes, NodeIndex index, model::Outcome outcome) {
  return StartValues(pass, nodes, index, outcome);
}

}  // namespace jobflow::plan
