// A step's *sources* are the objects outside the flow that it depends on: its JobTemplate, and the ConfigMaps that its
// pods read.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "model/pipeline/short_form.hpp"

namespace jobflow::model {

// A TemplateDigest has the template's hash in its low half, and that of the ConfigMaps in its high half. The high half
// is 0 if the step reads none, or they are not known. Records hold these digests, so the layout must not change.
constexpr TemplateDigest template_part(TemplateDigest digest) {
  return digest & 0xFFFF'FFFFU;
}

constexpr TemplateDigest config_map_part(TemplateDigest digest) {
  return digest - template_part(digest);
}

// All that the operator keeps of one ConfigMap.
struct ConfigMapVersion {
  std::string digest;   // a hash of its data
  std::string version;  // its resourceVersion, which also reveals a change that was undone

  bool operator==(const ConfigMapVersion&) const = default;
};

// The ConfigMaps of one namespace, by name.
using ConfigMapVersions = std::map<std::string, ConfigMapVersion, std::less<>>;

// What the planner knows of the ConfigMaps that a flow's steps read.
struct ConfigMapFacts {
  std::map<std::string, TemplateDigest, std::less<>> by_step;  // only the high half of each digest is set
  const ConfigMapVersions* versions = nullptr;
};

}  // namespace jobflow::model
