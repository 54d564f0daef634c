#include "plan/expand/start_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "model/pipeline/artifacts.hpp"
#include "model/pipeline/handed_back.hpp"
#include "model/pipeline/requirements.hpp"
#include "model/pipeline/resolve.hpp"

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
  const model::Products products(outputs);
  for (const auto& [name, value] : products.values)
    members += fmt::format("{}{}:{}", members.empty() ? "" : ",", quote(name), quote(value));
  return "{" + members + "}";
}

// Empty if they are too large.
std::string write_results(const Group& group) {
  std::vector<std::pair<model::Item, std::string>> results;
  std::size_t bytes = 0;
  for (const Node& node : group.items()) {
    if (node.record.state != model::NodeState::Succeeded) continue;
    model::Item item = node.item();
    std::string entry =
        fmt::format(R"({{"item":{},"outputs":{}}})", model::item_json(item), outputs_json(*node.record.run.outputs));
    bytes += entry.size();
    if (bytes > max_results_bytes) return {};
    results.emplace_back(std::move(item), std::move(entry));
  }
  std::ranges::sort(results, [](const auto& left, const auto& right) {
    return std::ranges::lexicographical_compare(left.first, right.first, comes_before);
  });
  std::string list;
  for (const std::string& entry : std::views::values(results)) list.append(list.empty() ? "" : ",").append(entry);
  return "[" + list + "]";
}

// An item may have succeeded before its step had the artifact. To leave it out would pass a part for the whole.
void check_may_lack_artifact(const Node& item, const model::Reference& reference) {
  if (reference.default_text || item.record.state != model::NodeState::Succeeded) return;
  if (item.record.reason == "FailureIgnored") return;
  throw model::MissingArtifact(
      fmt::format("step {0} has not made the artifact {1}; rerun {2}, or write $(steps.{2}.artifacts.{1}:-) to go "
                  "without the items that lack it",
                  item.name(), reference.name, reference.step));
}

// Each item that has succeeded gets a subfolder. They are sorted, so that the order of the list changes no cache key.
model::Folder gather(const Group& group, const model::Reference& reference) {
  model::Folder gathered;
  for (const Node& node : group.items()) {
    const auto made = node.record.run.outputs->find(model::artifact_key(reference.name));
    if (made == node.record.run.outputs->end()) {
      check_may_lack_artifact(node, reference);
      continue;
    }
    const std::string subfolder = model::subfolder_of(node.item());
    for (model::Folder::Part& part : model::Folder::parse(made->second).parts)
      gathered.parts.push_back(
          {part.subfolder.empty() ? subfolder : subfolder + "/" + part.subfolder, std::move(part.place)});
    if (gathered.parts.size() > model::max_gathered_items) {
      throw model::InvalidValue(fmt::format("{} has more than the {} items that one input can gather", reference.text,
                                            model::max_gathered_items));
    }
  }
  std::ranges::sort(gathered.parts, {}, &model::Folder::Part::subfolder);
  return gathered;
}

class StartValues {
 public:
  // Gives the node that a step's name stands for.
  using FindNode = std::function<const Node&(std::string_view step)>;

  StartValues(const Pass& pass, FindNode find_node, model::Item item, model::Outcome outcome)
      : jobs_(&pass.in.jobs),
        find_node_(std::move(find_node)),
        item_(std::move(item)),
        of_flow_(model::start_values(pass.in.flow, pass.record, pass.in.jobs, outcome)) {}

  std::optional<std::string_view> operator()(const model::Reference& reference) {
    if (reference.kind == Kind::ItemValue) return item_value(reference);
    if (!reference.names_step()) return of_flow_(reference);
    const Node& counterpart = find_node_(reference.step);
    const Group& source = counterpart.group;
    if (reference.kind == Kind::Results) return results_of(source);
    // A fan-out that was skipped as a whole has not made the artifact, where one without items has made an empty one.
    if (reference.kind == Kind::Artifact && counterpart.stands_for_items() && counterpart.record.has_run())
      return gathered_ = gather(source, reference).text();
    return model::value_of(counterpart.record, *jobs_, reference);
  }

 private:
  std::string_view item_value(const model::Reference& reference) const {
    const auto value = std::ranges::find(item_, reference.name, &model::ItemValue::name);
    if (value == item_.end()) throw model::InvalidValue(fmt::format("the item has no value for {}", reference.text));
    return value->text;
  }

  std::string_view results_of(const Group& source) {
    const auto has_ended = [](const Node& item) { return item.record.finished(); };
    if (!source.results && source.record().finished() && std::ranges::all_of(source.items(), has_ended))
      source.results = write_results(source);
    if (!source.results && !results_so_far_.contains(&source)) results_so_far_[&source] = write_results(source);
    const std::string& results = source.results ? *source.results : results_so_far_[&source];
    if (!results.empty()) return results;
    throw model::InvalidValue(fmt::format("the results of {} take more than {} bytes; pass them as artifacts",
                                          source.step->name, max_results_bytes));
  }

  const model::JobTable* jobs_;
  FindNode find_node_;
  model::Item item_;
  model::Resolve of_flow_;
  std::map<const Group*, std::string> results_so_far_;
  std::string gathered_;  // lasts until the next input is asked for
};

}  // namespace

model::Resolve start_values(const Pass& pass, const Node& node, model::Outcome outcome) {
  const auto find_node = [&node](std::string_view step) -> const Node& {
    const auto name_of = [](const Group* group) -> std::string_view { return group->step->name; };
    return node.counterpart(**std::ranges::lower_bound(node.group.sources, step, {}, name_of));
  };
  return StartValues(pass, find_node, node.item(), outcome);
}

model::TextMap handed_back(const Pass& pass, const Nodes& nodes) {
  const auto find_node = [&](std::string_view step) -> const Node& { return *nodes.find(model::node_id(step)); };
  const model::Resolve values = StartValues(pass, find_node, {}, model::Outcome::Succeeded);
  model::TextMap outputs;
  const auto add = [&](const std::string& key, const auto& make) {
    try {
      outputs[key] = make();
    } catch (const model::MissingOutput&) {
      // Whoever refers to it is told that it was not made.
      outputs.erase(key);
    } catch (const model::InvalidValue& error) {
      outputs[key + std::string(model::output_error_suffix)] = error.what();
    }
  };
  for (const auto& output : pass.spec().short_form->outputs)
    add(output.first, [&] { return model::substitute(output.second, values, model::Escape::None, max_results_bytes); });
  for (const auto& artifact : pass.spec().short_form->artifacts) {
    const std::string key = model::artifact_key(artifact.first);
    add(key,
        [&] { return std::string(values(model::parse_artifact_reference(artifact.second).value()).value_or("")); });
    if (outputs.contains(key) && outputs[key].empty()) outputs.erase(key);
  }
  return outputs;
}

}  // namespace jobflow::plan
