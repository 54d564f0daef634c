#include "cli/ui/editing/drafts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "base/digest.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace jobflow::cli::ui {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t folder_name_length = 26;

fs::path all_drafts() {
  const fs::path state = environment("XDG_STATE_HOME");
  if (state.empty() && environment("HOME").empty()) throw std::runtime_error("neither HOME nor XDG_STATE_HOME is set");
  return (state.empty() ? fs::path(environment("HOME")) / ".local/state" : state) / "kubectl-jobflow/drafts";
}

std::string file_name(const std::string& id) {
  if (id.empty() || !std::ranges::all_of(id, is_alphanumeric))
    throw RequestError(http::bad_request, "a draft's id must hold only letters and digits");
  return id + ".json";
}

// No reader ever sees half of the file.
void write_whole(const fs::path& path, const std::string& text) {
  const fs::path part = fs::path(path).replace_extension(".part");
  std::ofstream file(part, std::ios::binary);
  file << text;
  file.close();
  if (!file) throw std::runtime_error(fmt::format("cannot write {}", part.string()));
  fs::rename(part, path);
}

}  // namespace

fs::path Drafts::folder_of(const Call& call) const {
  return all_drafts() / digest(fmt::format("{} {}/{}", server_, call.ns, call.name), folder_name_length);
}

std::string Drafts::newest(const Call& call) const {
  std::error_code no_folder;
  std::vector<fs::directory_entry> files;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_of(call), no_folder)) {
    if (file.path().extension() == ".json") files.push_back(file);
  }
  // An id starts with the time at which it was typed. A file's own time would also count a reload.
  return files.empty() ? "" : read_file(std::ranges::max(files).path());
}

void Drafts::save(const Call& call) const {
  const fs::path folder = folder_of(call);
  if (!call.text.empty()) {
    fs::create_directories(folder);
    // A spec can hold secrets.
    fs::permissions(all_drafts(), fs::perms::owner_all);
    write_whole(folder / file_name(call.id), call.text);
  }
  for (const std::string& id : call.replaces) fs::remove(folder / file_name(id));
  std::error_code not_empty;
  fs::remove(folder, not_empty);
}

}  // namespace jobflow::cli::ui
