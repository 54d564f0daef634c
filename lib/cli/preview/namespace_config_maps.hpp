// The digests of a namespace's ConfigMaps, as they will be after an apply. Each is read only once a step needs it.
#pragma once

#include <set>

#include "cli/cluster/cluster.hpp"
#include "cli/render/terminal/console.hpp"
#include "jobs/config_maps.hpp"

namespace jobflow::cli {

class NamespaceConfigMaps {
 public:
  NamespaceConfigMaps(Cluster& cluster, std::string ns, const Console& console)
      : cluster_(cluster), ns_(std::move(ns)), console_(console) {}

  // Adds a ConfigMap from the user's files, which takes the place of the cluster's. Add them all before reading any.
  void add(const json::Value& object);
  bool has_files() const { return !of_files_.empty(); }

  // Reads these ConfigMaps into versions(). Warns and returns false if the user may not read one of them.
  bool read(const jobs::ConfigMapNames& names);
  // Whether the user's files change one of these ConfigMaps that exists in the cluster.
  bool files_change(const jobs::ConfigMapNames& names);
  const model::ConfigMapVersions& versions() const { return versions_; }

 private:
  bool read_one(const std::string& name);

  Cluster& cluster_;
  const std::string ns_;
  const Console& console_;
  model::ConfigMapVersions of_files_;
  model::ConfigMapVersions versions_;
  std::map<std::string, bool> is_known_;  // whether each name that was asked for could be read
  std::set<std::string> changed_;
  bool has_warned_ = false;
};

}  // namespace jobflow::cli
