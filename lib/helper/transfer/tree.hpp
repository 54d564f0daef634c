// The files, folders and links below a folder, as a list that can be stored or sent.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jobflow::helper {

// An artifact's folder in a store holds a folder of files and a mark file. The mark tells an artifact from a folder
// that is merely empty.
inline constexpr std::string_view files_name = "files";
inline constexpr std::string_view mark_name = "mark";

struct Entry {
  // The letters are a stored format.
  enum class Kind : char { Folder = 'd', File = 'f', Program = 'x', Link = 'l', End = '.' };

  Kind kind = Kind::End;
  std::string path;    // below the folder
  std::string target;  // of a link
  std::uint64_t size = 0;

  bool has_content() const { return kind == Kind::File || kind == Kind::Program; }
  bool operator==(const Entry&) const = default;
};

// Follows no link, and leaves out sockets, pipes and devices. A folder comes before what it holds.
std::vector<Entry> list_tree(const std::filesystem::path& folder);

// Encodes the kind's letter, then the size, the path and the target, each ended by a NUL. This is a stored format.
std::string encode_entry(const Entry& entry);
// Takes one entry off the front of the text. Gives nothing, and takes nothing, until the text holds a whole one. Throws
// std::runtime_error for one that is malformed, or whose path leads out of its folder.
std::optional<Entry> take_entry(std::string_view& text);

// The entry's path below `folder`. Throws std::runtime_error if a link lies on the way.
std::filesystem::path path_inside(const std::filesystem::path& folder, const Entry& entry);
// Makes a folder or a link, or makes a file that exists executable.
void restore_entry(const std::filesystem::path& folder, const Entry& entry);

// Lets every user read the files and delete from the folders, since later steps may run as other users.
void open_to_all(const std::filesystem::path& folder);
// Makes the folder and those above it, for every user to write to.
void make_shared_folders(const std::filesystem::path& folder);
void empty_folder(const std::filesystem::path& folder);

}  // namespace jobflow::helper
