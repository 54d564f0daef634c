#include "controller/artifacts/folder_ledger.hpp"

#include "store/own_folder.hpp"

namespace jobflow::controller {
namespace {

// docs/reference/limits.md states these.
constexpr std::size_t max_folders_in_sweep = 500;
constexpr std::size_t max_stored_flows = 10'000;
constexpr std::size_t max_stored_attempts = 2000;

std::string flow_folder_of(const std::string& folder) {
  return folder.substr(0, folder.find('/'));
}

bool is_flow_folder(const std::string& folder) {
  return folder.find('/') == std::string::npos;
}

}  // namespace

bool FolderUse::needs(const std::string& folder) const {
  if (!is_flow_folder(folder)) return needed.contains(folder);
  const auto inside = needed.lower_bound(folder + "/");
  return flows.contains(folder) || (inside != needed.end() && inside->starts_with(folder + "/"));
}

// A place may have been written by hand, in a flow's `caller` or in a result.
void FolderLedger::add_folders(const FolderUse& use) {
  flows_ = use.flows;
  std::erase_if(deleted_, [&](const std::string& folder) { return !use.written.contains(folder); });
  for (const std::string& folder : use.needed) {
    if (!store::is_own_folder(folder)) continue;
    folders_.try_emplace(folder);
    folders_.try_emplace(flow_folder_of(folder));
  }
  for (const std::string& folder : use.written) {
    if (!store::is_own_folder(folder)) continue;
    if (!deleted_.contains(folder)) folders_.try_emplace(folder);
    folders_.try_emplace(flow_folder_of(folder));
  }
}

void FolderLedger::keep_all(const FolderUse& use) {
  add_folders(use);
  for (std::optional<model::Time>& unused_since : std::views::values(folders_)) unused_since.reset();
}

void FolderLedger::update(const FolderUse& use, model::Time now) {
  add_folders(use);
  for (auto& [folder, unused_since] : folders_) {
    if (use.needs(folder)) {
      unused_since.reset();
    } else if (!unused_since) {
      unused_since = std::chrono::ceil<std::chrono::seconds>(now);
    }
  }
}

std::vector<std::string> FolderLedger::due(const FolderUse& use, model::Duration keep_for, model::Time now) const {
  std::vector<std::string> due;
  for (const auto& [folder, unused_since] : folders_) {
    if (!unused_since || now < *unused_since + keep_for) continue;
    if (use.oldest_reader && *use.oldest_reader <= *unused_since) continue;
    if (!due.empty() && due.back() == flow_folder_of(folder)) continue;
    if (due.size() < max_folders_in_sweep) due.push_back(folder);
  }
  return due;
}

std::optional<model::Time> FolderLedger::next_due(model::Duration keep_for, model::Time now) const {
  std::optional<model::Time> next;
  for (const auto& unused_since : std::views::values(folders_)) {
    if (!unused_since || *unused_since + keep_for <= now) continue;
    next = std::min(next.value_or(model::Time::max()), *unused_since + keep_for);
  }
  return next;
}

void FolderLedger::note_deleted(const std::vector<std::string>& folders) {
  for (const std::string& folder : folders) {
    deleted_.insert(folder);
    folders_.erase(folder);
    // No name has a byte between these two.
    folders_.erase(folders_.lower_bound(folder + "/"), folders_.lower_bound(folder + "0"));
  }
}

store::FolderTimes FolderLedger::to_store() const {
  store::FolderTimes kept;
  std::size_t flows = 0;
  std::size_t attempts = 0;
  for (const auto& entry : folders_) {
    const auto& [folder, unused_since] = entry;
    if (is_flow_folder(folder) ? ++flows <= max_stored_flows : unused_since && ++attempts <= max_stored_attempts)
      kept.insert(entry);
  }
  // After a restart, no record would name those of a flow that is gone, should their last user go meanwhile.
  for (const auto& entry : folders_) {
    if (attempts < max_stored_attempts && !is_flow_folder(entry.first) &&
        !flows_.contains(flow_folder_of(entry.first)) && kept.insert(entry).second)
      ++attempts;
  }
  return kept;
}

}  // namespace jobflow::controller
