#include "cli/download/find_artifact.hpp"

#include <fmt/format.h>

#include <ranges>

#include "cli/cluster/stored_items.hpp"

namespace jobflow::cli {
namespace {

std::optional<model::Folder> folder_in(const model::Outputs& outputs, const std::string& name) {
  const auto made = outputs->find(model::artifact_key(name));
  return made == outputs->end() ? std::nullopt : std::optional(model::Folder::parse(made->second));
}

FoundArtifact gather(model::StepIndex step, const std::vector<plan::ListedItem>& items, const std::string& name) {
  FoundArtifact found{.step = step};
  for (const plan::ListedItem& item : items) {
    const std::optional<model::Folder> folder = folder_in(item.record.run.outputs, name);
    if (!folder) {
      ++found.other_items;
      continue;
    }
    for (const auto& [below, place] : folder->parts)
      found.folder.parts.push_back(
          {below.empty() ? item.subfolder : fmt::format("{}/{}", item.subfolder, below), place});
    if (found.job.empty()) found.job = item.record.job;
  }
  if (found.folder.parts.size() > model::max_gathered_items) {
    throw std::runtime_error(fmt::format("{} items have made that artifact, and one copy can gather {}: name an item",
                                         found.folder.parts.size(), model::max_gathered_items));
  }
  return found;
}

std::runtime_error not_made(const model::Step& step, const StepView& work, const std::string& name) {
  const model::TextMap& declared = step.short_form->artifacts;
  if (!declared.contains(name) && !step.is_sub_flow()) {
    return std::runtime_error(fmt::format(R"(step "{}" has no artifact "{}"; it has {}{})", step.name, name,
                                          declared.empty() ? "none" : "", fmt::join(std::views::keys(declared), ", ")));
  }
  return std::runtime_error(fmt::format(R"(step "{}" is {}, and has not made the artifact "{}")", work.name,
                                        model::to_string(work.state), name));
}

}  // namespace

FoundArtifact find_artifact(const StoredFlow& stored, std::string_view text) {
  // An item's values may hold colons, and an artifact's name may not.
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || colon + 1 == text.size() || text.ends_with(']'))
    throw std::runtime_error(fmt::format("\"{}\" names no artifact: write STEP:ARTIFACT, such as train:model", text));
  const StepOrItem wanted(text.substr(0, colon));
  const std::string name(text.substr(colon + 1));
  const model::StepIndex index = find_step(stored.flow, wanted.step);
  const model::Step& step = stored.flow.spec.steps[index];

  StepView work = *stored.view().find(wanted.step);
  if (wanted.item) {
    const plan::ListedItem item = find_item(list_items(stored, wanted.step), wanted);
    work = view_item(wanted.step, item.label, item.record, item.status);
  } else if (step.fans_out()) {
    FoundArtifact found = gather(index, list_items(stored, wanted.step), name);
    if (!found.folder.parts.empty()) return found;
  }
  std::optional<model::Folder> folder = folder_in(work.outputs, name);
  if (!folder) throw not_made(step, work, name);
  return {index, std::move(*folder), work.job};
}

}  // namespace jobflow::cli
