#include "simulation/world/target.hpp"

namespace jobflow::simulation {
namespace {

// Takes the text up to the next separator, and the separator, off the front.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string unescape(std::string_view text) {
  std::string plain(take(text, '%'));
  while (!text.empty()) {
    plain += static_cast<char>(std::stoi(std::string(text.substr(0, 2)), nullptr, 16));
    text.remove_prefix(2);
    plain += take(text, '%');
  }
  return plain;
}

}  // namespace

Target::Target(std::string_view text) : path(take(text, '?')) {
  while (!text.empty()) {
    std::string_view pair = take(text, '&');
    const std::string_view key = take(pair, '=');
    query.emplace(key, unescape(pair));
  }
  for (std::size_t index = 0; index < resources.size(); ++index) {
    std::string_view rest = path;
    if (!(skip(rest, "/apis/") || skip(rest, "/api/")) || !skip(rest, resources.at(index).api_version)) continue;
    if (skip(rest, "/namespaces/") && !skip(rest, the_namespace)) continue;
    if (!skip(rest, "/") || take(rest, '/') != resources.at(index).plural) continue;
    kind = static_cast<Kind>(index);
    name = take(rest, '/');
    subresource = rest;
  }
}

std::string_view Target::parameter(std::string_view key) const {
  const auto found = query.find(key);
  return found == query.end() ? std::string_view() : found->second;
}

bool Target::selects(const Object& object) const {
  for (std::string_view selector = parameter("fieldSelector"); !selector.empty();) {
    std::string_view value = take(selector, ',');
    if (skip(value, "status.phase!=") && object.phase == value) return false;
    if (skip(value, "status.phase=") && object.phase != value) return false;
    if (skip(value, "metadata.name=") && object.name != value) return false;
  }
  for (std::string_view selector = parameter("labelSelector"); !selector.empty();) {
    std::string_view value = take(selector, ',');
    const auto label = object.labels.find(take(value, '='));
    if (label == object.labels.end() || (!value.empty() && label->second != value)) return false;
  }
  return true;
}

}  // namespace jobflow::simulation
