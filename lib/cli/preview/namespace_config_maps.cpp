#include "cli/preview/namespace_config_maps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "model/pipeline/reference.hpp"

namespace jobflow::cli {

void NamespaceConfigMaps::add(const json::Value& object) {
  of_files_[std::string(json::text(json::at(object, "metadata", "name")))] = {jobs::read_config_map(object).digest};
}

bool NamespaceConfigMaps::read(const jobs::ConfigMapNames& names) {
  bool knows_all = true;
  for (const std::string& name : std::views::keys(names)) {
    if (model::find_reference(name)) continue;
    if (!is_known_.contains(name)) is_known_[name] = read_one(name);
    knows_all = knows_all && is_known_[name];
  }
  return knows_all;
}

bool NamespaceConfigMaps::files_change(const jobs::ConfigMapNames& names) {
  return std::ranges::any_of(names, [&](const auto& entry) {
    return of_files_.contains(entry.first) && read({entry}) && changed_.contains(entry.first);
  });
}

bool NamespaceConfigMaps::read_one(const std::string& name) {
  const kube::Response reply = cluster_.send({.target = kube::config_maps.object(ns_, name)});
  const bool is_refused = reply.code == http::forbidden;
  if (!reply.ok() && !is_refused && !reply.not_found()) throw cluster_.failure(reply);
  if (is_refused && !std::exchange(has_warned_, true))
    console_.warn(
        fmt::format("what a change of ConfigMaps reruns, and what is cached, may not be shown: {}", reply.message()));
  if (reply.ok()) versions_[name] = jobs::read_config_map(json::parse(reply.body));

  const auto file = of_files_.find(name);
  if (file == of_files_.end()) return !is_refused;
  if (versions_[name].digest != file->second.digest) {
    versions_[name] = file->second;
    if (reply.ok()) changed_.insert(name);
  }
  return true;
}

}  // namespace jobflow::cli
