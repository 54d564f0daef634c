#include "validate/short_form/read_for_each.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "model/pipeline/resolve.hpp"
#include "values/filler.hpp"
#include "values/item_list.hpp"

namespace jobflow::validate {
namespace {

using Kind = model::Reference::Kind;
using model::ErrorType;

constexpr std::size_t max_twins_in_a_row = 100;
constexpr auto sources = std::to_array<std::string_view>({"matrix", "items", "count", "of"});

bool has_one_source(const Field& field) {
  const auto count = std::ranges::count_if(sources, [&](std::string_view source) { return field[source].present(); });
  if (count != 1)
    field.report(count == 0 ? ErrorType::Required : ErrorType::Forbidden,
                 "exactly one of matrix, items, count and of must be set");
  return count == 1;
}

model::ForEach read_settings(const Field& step) {
  const Field field = step["forEach"];
  // Each item of a sub-flow has many jobs of its own.
  const std::uint32_t usual_parallelism = step["flow"].present() ? 20 : model::ForEach().parallelism;
  model::ForEach for_each{.of = std::string(field["of"].text(syntax::subdomain).value_or(""))};
  for_each.parallelism = field["parallelism"].integer().value_or(usual_parallelism);
  for_each.max_failures = field["maxFailures"].integer().value_or(0);
  for (const auto& [label, rerun] : field["rerunItems"].entries())
    for_each.reruns.emplace(label, rerun.integer(0).value_or(0));
  return for_each;
}

// A value that is no count fits fewer places than one that is, and a long one fewer than a short one.
std::pair<bool, std::size_t> unfitness(const std::string& text) {
  return {text.empty() || text.find_first_not_of("0123456789") != std::string::npos, text.size()};
}

std::optional<model::Item> stand_in_for(const model::ItemList& list) {
  if (list.axes().empty()) return model::Item{{"index", "1"}};
  model::Item stand_in;
  for (const model::ItemList::Axis& axis : list.axes()) {
    if (axis.empty()) return std::nullopt;
    std::map<std::string_view, std::pair<std::size_t, std::string>> names;  // how many entries have each, and its worst
    for (const model::ItemValue& value : std::views::join(axis)) {
      auto& [count, worst] = names[value.name];
      if (count++ == 0 || unfitness(value.text) > unfitness(worst)) worst = value.text;
    }
    for (const auto& [name, seen] : names) {
      if (seen.first == axis.size())
        stand_in.push_back({std::string(name), model::find_reference(seen.second) ? "1" : seen.second});
    }
  }
  return stand_in;
}

}  // namespace

FanOuts::FanOuts(const Field& spec, model::Flow& flow, const std::function<void(const model::Reference&)>& check) {
  std::vector<std::pair<Field, FanOut*>> fields;
  for (const Field& step : spec["flows"].items()) {
    const Field field = step["forEach"].object();
    if (!field.value().IsObject()) continue;
    const auto [entry, is_new] = steps_.emplace(json::text(step["name"].value()), FanOut{read_settings(step)});
    if (!is_new || !has_one_source(field)) continue;
    fields.emplace_back(field, &entry->second);
    if (!field["of"].present() && referred_bytes_ <= values::max_flow_bytes)
      read_list(field, flow, check, entry->second);
  }

  std::size_t items = 0;
  for (const auto& [field, fan_out] : fields) {
    if (field["of"].present()) share_list(field["of"], *fan_out);
    const std::size_t before =
        std::exchange(items, items + (fan_out->for_each.list ? fan_out->for_each.list->size() : 0));
    if (items > model::max_items && before <= model::max_items)
      field.report(ErrorType::Forbidden,
                   fmt::format("a flow may have {} items in all, and has {} with these", model::max_items, items));
  }
  // Nothing may walk them.
  for (FanOut& fan_out : std::views::values(steps_)) {
    if (items > model::max_items) fan_out.for_each.list.reset();
  }
}

void FanOuts::read_list(const Field& field, model::Flow& flow,
                        const std::function<void(const model::Reference&)>& check, FanOut& fan_out) try {
  std::set<std::string> steps;
  const model::Resolve of_flow = model::flow_values(flow);
  const auto resolve = [&](const model::Reference& reference) {
    check(reference);
    if (reference.names_step() && reference.kind != Kind::Output)
      throw model::InvalidValue(fmt::format("{}: a list can come only from a parameter or an output", reference.text));
    if (reference.names_step()) steps.emplace(reference.step);
    const std::optional<std::string_view> value = of_flow(reference);
    referred_bytes_ += value.value_or("").size();
    if (referred_bytes_ > values::max_flow_bytes)
      throw model::InvalidValue(fmt::format("the flow's lists pass {} MiB here", values::max_flow_bytes >> 20U));
    return value;
  };
  auto list = std::make_shared<const model::ItemList>(values::read_item_list(field.value(), resolve));

  model::ForEach& for_each = fan_out.for_each;
  if (steps.empty() || !field["items"].value().IsString()) fan_out.stand_in = stand_in_for(*list);
  // A digest walks every item, which a flow with too many of them is not worth.
  if (steps.empty()) known_items_ += list->size();
  if (std::max(known_items_, list->size()) <= model::max_items)
    for_each.list_digest = fmt::format("{:x}", list->digest());
  if (steps.empty()) {
    for_each.list = std::move(list);
    return;
  }
  for_each.sources.assign(steps.begin(), steps.end());
  for_each.read_list = [text = json::dump(field.value())](const model::Resolve& values) {
    try {
      return values::read_item_list(json::parse(text), values);
    } catch (const values::InvalidField& error) {
      throw model::InvalidValue(fmt::format("{}: {}", error.path, error.what()));
    }
  };
} catch (const values::InvalidField& error) {
  flow.errors.push_back({ErrorType::TypeInvalid, field.path() + "." + error.path, "", error.what()});
}

void FanOuts::share_list(const Field& field, FanOut& twin) const {
  const FanOut* root = find(twin.for_each.of);
  if (root == nullptr && field.text()) return field.report(ErrorType::Invalid, "must name a step that has forEach");
  // The graph reports a cycle, since each `of` is a target.
  for (std::size_t length = 1; root != nullptr && root != &twin && !root->for_each.of.empty();
       root = find(root->for_each.of)) {
    if (++length > max_twins_in_a_row)
      return field.report(ErrorType::Invalid, fmt::format("must lead to a list within {} steps", max_twins_in_a_row));
  }
  if (root == nullptr) return;
  twin.for_each.list = root->for_each.list;
  twin.for_each.list_digest = root->for_each.list_digest;
  twin.stand_in = root->stand_in;
}

const FanOut* FanOuts::find(std::string_view step) const {
  const auto found = steps_.find(step);
  return found == steps_.end() ? nullptr : &found->second;
}

bool FanOuts::has_twin(std::string_view step, std::string_view other) const {
  const FanOut* each = find(step);
  for (std::size_t length = 0; each != nullptr && length < max_twins_in_a_row;
       each = find(each->for_each.of), ++length) {
    if (each->for_each.of == other) return true;
  }
  return false;
}

}  // namespace jobflow::validate
