#include "model/pipeline/artifacts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"

namespace jobflow::model {
namespace {

constexpr std::string_view gathered_start = "gathered\n";

// A space, a line end or a slash would end the name, and the other two would let two items share one.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_special = byte <= ' ' || byte == 0x7F || std::string_view("/%,\\:").find(letter) != std::string::npos;
    result += is_special ? fmt::format("%{:02X}", byte) : std::string(1, letter);
  }
  return result;
}

}  // namespace

Products::Products(const TextMap& outputs) {
  for (const auto& [name, text] : outputs) {
    if (is_artifact_key(name)) {
      artifacts.emplace(name.substr(1), text);
    } else {
      values.emplace(name, text);
    }
  }
}

FolderUrl::FolderUrl(std::string_view url) {
  const std::size_t end = url.find("://");
  if (end == std::string_view::npos) return;
  scheme = url.substr(0, end);
  url.remove_prefix(end + 3);
  volume = url.substr(0, url.find('/'));
  path = url.substr(std::min(volume.size() + 1, url.size()));
}

std::string attempt_folder(std::string_view flow_uid, std::string_view step, NodeId node, Attempt attempt) {
  constexpr std::size_t shown_length = 16;
  std::string folder = fmt::format("{}/{}-", flow_uid, step.substr(0, shown_length));
  append_number(folder, node, 36);
  return fmt::format("{}-{}", folder, attempt);
}

std::string_view attempt_folder_of(std::string_view place) {
  return place.substr(0, place.rfind('/'));
}

Folder Folder::parse(std::string_view text) {
  if (!text.starts_with(gathered_start)) return {{{"", std::string(text)}}};
  Folder folder;
  for (text.remove_prefix(gathered_start.size()); !text.empty();) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const std::size_t space = std::min(line.find(' '), line.size());
    folder.parts.push_back(
        {std::string(line.substr(0, space)), std::string(line.substr(std::min(space + 1, line.size())))});
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return folder;
}

std::string Folder::text() const {
  if (!is_gathered()) return parts.front().place;
  std::string text(gathered_start);
  for (const Part& part : parts) text += fmt::format("{} {}\n", part.subfolder, part.place);
  return text;
}

std::string subfolder_of(const Item& item) {
  constexpr std::size_t longest = 200;
  constexpr std::size_t hash_length = 16;
  std::string name;
  for (const ItemValue& value : item)
    name += fmt::format("{}{}={}", name.empty() ? "" : ",", escaped(value.name), escaped(value.text));
  if (name.empty()) return "=";
  if (name.size() <= longest) return name;
  return shorten(name, longest - hash_length) + digest(name, hash_length);
}

std::optional<Reference> parse_artifact_reference(std::string_view text) {
  constexpr std::string_view of_step = "$(steps.";
  constexpr std::string_view of_flow = "$(inputs.";
  constexpr std::string_view artifacts = ".artifacts.";
  if (!text.ends_with(')')) return std::nullopt;
  Reference reference{.text = text};
  std::string_view path = text.substr(0, text.size() - 1);
  if (path.ends_with(":-")) {
    reference.default_text = "";
    path.remove_suffix(2);
  }
  if (const std::size_t middle = path.rfind(artifacts);
      path.starts_with(of_step) && middle != std::string_view::npos && middle > of_step.size()) {
    reference.kind = Reference::Kind::Artifact;
    reference.step = path.substr(of_step.size(), middle - of_step.size());
    reference.name = path.substr(middle + artifacts.size());
  } else if (path.starts_with(of_flow)) {
    reference.kind = Reference::Kind::Input;
    reference.name = path.substr(of_flow.size());
  }
  return is_value_name(reference.name) ? std::optional(reference) : std::nullopt;
}

}  // namespace jobflow::model
