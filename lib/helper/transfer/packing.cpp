#include "helper/transfer/packing.hpp"

#include <fcntl.h>

#include <stdexcept>

namespace jobflow::helper {

void pack(const std::filesystem::path& folder, const std::function<void(std::string_view)>& write) {
  constexpr std::uint64_t piece_bytes = std::uint64_t{256} << 10U;
  const std::vector<Entry> entries = list_tree(folder);
  Entry first;
  for (const Entry& entry : entries) first.size += entry.size;
  write(encode_entry(first));
  for (const Entry& entry : entries) {
    write(encode_entry(entry));
    if (!entry.has_content()) continue;
    const File file(folder / entry.path, O_RDONLY | O_NOFOLLOW);
    for (std::uint64_t left = entry.size; left > 0;) {
      const std::string piece = file.read(std::min(left, piece_bytes));
      if (piece.empty()) throw std::runtime_error(entry.path + " has shrunk");
      write(piece);
      left -= piece.size();
    }
  }
  write(encode_entry({}));
}

void Unpacker::take(std::string_view bytes) {
  unread_ += bytes;
  std::string_view rest = unread_;
  while (!rest.empty() && !is_whole()) {
    if (left_in_file_ > 0) {
      const std::string_view piece = rest.substr(0, left_in_file_);
      write_all(file_->descriptor(), piece);
      rest.remove_prefix(piece.size());
      left_in_file_ -= piece.size();
      written_bytes_ += piece.size();
    } else if (const std::optional<Entry> entry = take_entry(rest)) {
      begin(*entry);
    } else {
      break;
    }
  }
  unread_ = is_whole() ? "" : std::string(rest);
}

void Unpacker::begin(const Entry& entry) {
  file_.reset();
  if (entry.kind == Entry::Kind::End) {
    if (ends_seen_++ == 0) total_bytes_ = entry.size;
    return;
  }
  if (entry.has_content()) {
    file_ = std::make_unique<File>(path_inside(folder_, entry), O_WRONLY | O_CREAT | O_EXCL);
    left_in_file_ = entry.size;
    ++files_;
  }
  restore_entry(folder_, entry);
}

}  // namespace jobflow::helper
