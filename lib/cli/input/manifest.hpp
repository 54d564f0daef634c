// Parses YAML or JSON into the objects that matter to flows, and says what is wrong with them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/input/problem.hpp"
#include "json/yaml.hpp"
#include "model/errors.hpp"

namespace jobflow::cli {

enum class ManifestKind : std::uint8_t {
  JobFlow,
  JobTemplate,
  CronJobFlow,
  ArtifactStore,
  JobFlowTemplate,
  JobKind,
  ConfigMap
};
std::string_view to_string(ManifestKind kind);

struct Manifest {
  ManifestKind kind = ManifestKind::JobFlow;
  std::string file;
  std::shared_ptr<const json::YamlDocument> document;
  const json::Value* object = nullptr;  // inside `document`
  std::string path;                     // of `object`: "items[2]" in a List, else empty

  bool has_steps() const { return kind == ManifestKind::JobFlow || kind == ManifestKind::CronJobFlow; }
  std::string_view name() const;
  // Its name or, without one, its generateName.
  std::string_view title() const;
  std::string_view ns() const;
  Problem problem(std::string field, std::string message) const;
  Problems problems(const model::Errors& errors) const;
};

struct ManifestSet {
  std::vector<Manifest> manifests;
  std::vector<Manifest> config_maps;  // which are only read, and not judged
  std::size_t others = 0;             // objects that are not in `manifests`, ConfigMaps included
  Problems problems;                  // texts that do not parse, and documents that are no usable object

  void add(const std::string& file, std::string_view text);
};

// Returns every problem that can be found without a cluster, in the order of the lines.
Problems lint(const Manifest& manifest);

}  // namespace jobflow::cli
