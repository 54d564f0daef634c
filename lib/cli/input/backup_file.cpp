#include "cli/input/backup_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>

#include "model/names.hpp"

namespace jobflow::cli {
namespace {

using json::at;

constexpr auto kinds = std::to_array<std::string_view>(
    {"JobTemplate", "JobFlowTemplate", "ArtifactStore", "StepResult", "CronJobFlow", "JobFlow"});
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string read_text(const std::string& path) {
  std::ifstream file;
  if (path != "-") file.open(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  std::ostringstream text;
  text << (path == "-" ? std::cin.rdbuf() : file.rdbuf());
  return std::move(text).str();
}

void check_item(const json::Value& item, std::size_t index) {
  const std::string_view kind = json::text(at(item, "kind"));
  const bool is_ours =
      json::text(at(item, "apiVersion")) == model::flow_group_version && std::ranges::count(kinds, kind) > 0;
  if (!is_ours && kind != template_pin_kind)
    throw json::ParseError(fmt::format("items[{}] is of no kind that a backup holds", index));
  for (const std::string_view field : {"name", "namespace", "uid"}) {
    if (json::text(at(item, "metadata", field)).empty())
      throw json::ParseError(fmt::format("items[{}] lacks metadata.{}", index, field));
  }
  if (json::too_deep(item)) throw json::ParseError(fmt::format("items[{}] nests too deep", index));
}

}  // namespace

json::Document read_backup(const std::string& path) try {
  std::string text = read_text(path);
  if (text.starts_with("\xFF\xFE")) throw json::ParseError("it is in UTF-16; save it as UTF-8");
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  json::Document backup = json::parse(text);
  if (!at(backup, "items").IsArray()) throw json::ParseError("it has no list of items");
  std::size_t index = 0;
  for (const json::Value& item : json::items(at(backup, "items"))) check_item(item, index++);
  return backup;
} catch (const json::ParseError& error) {
  throw std::runtime_error(fmt::format("{} is not what `kubectl jobflow backup` prints: {}",
                                       path == "-" ? "standard input" : path, error.what()));
}

}  // namespace jobflow::cli
