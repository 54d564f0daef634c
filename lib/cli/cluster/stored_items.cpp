#include "cli/cluster/stored_items.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace jobflow::cli {

bool has_values(const std::string& label, std::string_view values) {
  const std::string all = "," + label + ",";
  for (const auto piece : std::views::split(values, ',')) {
    std::string_view value(piece.begin(), piece.end());
    value.remove_prefix(std::min(value.find_first_not_of(' '), value.size()));
    if (all.find(fmt::format(",{},", value)) == std::string::npos) return false;
  }
  return true;
}

StepOrItem::StepOrItem(std::string_view text) : step(text) {
  const std::size_t bracket = text.find('[');
  if (bracket == std::string_view::npos || !text.ends_with(']')) return;
  step = text.substr(0, bracket);
  item = text.substr(bracket + 1, text.size() - bracket - 2);
}

model::StepIndex find_step(const model::Flow& flow, std::string_view name) {
  const auto found = std::ranges::find(flow.spec.steps, name, &model::Step::name);
  if (found == flow.spec.steps.end())
    throw std::runtime_error(fmt::format(R"(jobflow "{}" has no step "{}")", flow.meta.name, name));
  return found - flow.spec.steps.begin();
}

std::vector<plan::ListedItem> list_items(const StoredFlow& stored, std::string_view step, const model::JobTable* jobs) {
  const model::StepIndex index = find_step(stored.flow, step);
  if (!stored.flow.errors.empty())
    throw std::runtime_error("items are known only from a valid spec: " + model::to_string(stored.flow.errors.front()));
  if (!stored.flow.spec.steps[index].fans_out())
    throw std::runtime_error(fmt::format("step \"{}\" has no forEach", step));
  return plan::list_items(stored.flow, stored.stored, index, jobs,
                          std::chrono::floor<model::Duration>(std::chrono::system_clock::now()));
}

const plan::ListedItem& find_item(const std::vector<plan::ListedItem>& items, const StepOrItem& wanted) {
  const std::string values = wanted.item.value_or("");
  if (const auto exact = std::ranges::find(items, values, &plan::ListedItem::label); exact != items.end())
    return *exact;
  auto matches =
      std::views::filter(items, [&](const plan::ListedItem& item) { return has_values(item.label, values); });
  const auto count = std::ranges::distance(matches);
  if (count == 1) return matches.front();
  if (count > 1) {
    throw std::runtime_error(fmt::format("{}[{}] fits {} items, such as {}[{}]", wanted.step, values, count,
                                         wanted.step, matches.front().label));
  }
  throw std::runtime_error(
      fmt::format("step \"{}\" has no item [{}]{}", wanted.step, values,
                  items.empty() ? "" : fmt::format("; its first is {}[{}]", wanted.step, items.front().label)));
}

StepView view_of(const StoredFlow& stored, const StepOrItem& wanted) {
  if (wanted.item) {
    const plan::ListedItem item = find_item(list_items(stored, wanted.step), wanted);
    StepView view = view_item(wanted.step, item.label, item.record, item.status);
    view.kind = stored.flow.spec.steps[find_step(stored.flow, wanted.step)].job_kind;
    return view;
  }
  const FlowView flow = stored.view();
  const StepView* step = flow.find(wanted.step);
  if (step == nullptr)
    throw std::runtime_error(fmt::format(R"(jobflow "{}" has no step "{}")", flow.name, wanted.step));
  return *step;
}

}  // namespace jobflow::cli
