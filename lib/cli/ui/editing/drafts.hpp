// Keeps the editor's drafts in files. A browser's storage belongs to one port, and the next run may have another.
#pragma once

#include <filesystem>

#include "cli/ui/call.hpp"

namespace jobflow::cli::ui {

// A flow can have several drafts, from several tabs. They go by its name, so they outlast its deletion.
class Drafts {
 public:
  explicit Drafts(std::string server) : server_(std::move(server)) {}

  // The text of the flow's newest draft, if it has any.
  std::string newest(const Call& call) const;
  // Stores the call's text under its id, unless the text is empty, and then removes the drafts that it replaces.
  void save(const Call& call) const;

 private:
  std::filesystem::path folder_of(const Call& call) const;

  const std::string server_;
};

}  // namespace jobflow::cli::ui
