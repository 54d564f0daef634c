// A step's *sources* are what it runs without holding it: its JobTemplate, and the ConfigMaps that its pods read.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/pipeline/short_form.hpp"

namespace jobflow::model {

// A TemplateDigest has the template in its low half, and the ConfigMaps in its high half. That half is 0 for a step
// that reads none, and wherever they are not known. A stored format.
constexpr TemplateDigest template_part(TemplateDigest digest) {
  return digest & 0xFFFF'FFFFU;
}

constexpr TemplateDigest config_map_part(TemplateDigest digest) {
  return digest - template_part(digest);
}

// One ConfigMap, of which nothing else is kept.
struct ConfigMapVersion {
  std::string digest;   // of its data
  std::string version;  // its resourceVersion, which also tells a change that was undone

  bool operator==(const ConfigMapVersion&) const = default;
};

// Those of one namespace, by name.
using ConfigMapVersions = std::map<std::string, ConfigMapVersion, std::less<>>;

// What the planner knows of the ConfigMaps that a flow's steps read.
struct ConfigMapFacts {
  std::map<std::string, TemplateDigest, std::less<>> by_step;  // each in the high half
  const ConfigMapVersions* versions = nullptr;
};

}  // namespace jobflow::model
