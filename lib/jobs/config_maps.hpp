// The ConfigMaps among a step's sources: which they are, and their digests.
#pragma once

#include <map>
#include <string>

#include "json/json.hpp"
#include "model/flow.hpp"
#include "model/sources.hpp"

namespace jobflow::jobs {

// For each name, whether the pod can start without that ConfigMap.
using ConfigMapNames = std::map<std::string, bool, std::less<>>;

// Adds those that the pod mounts, or reads variables from.
void add_config_maps_of(const json::Value& pod_template, ConfigMapNames& names);

// Whether a change of the step's ConfigMaps could matter: to its cache key, its approval, or a rerun.
bool tracks_config_maps(const model::Flow& flow, const model::Step& step);

// Those of a step's next job. A name that an item or an output gives keeps its reference. `described` is the step's
// kind with its description, if that is not built in.
ConfigMapNames config_maps_of(const model::Flow& flow, const model::Step& step, std::string_view template_spec,
                              const model::JobKind* described = nullptr);

// The first that the pod needs and the namespace lacks, or empty.
std::string missing_config_map(const ConfigMapNames& names, const model::ConfigMapVersions& known);

// The high half of a TemplateDigest. 0 if one is missing, since deleting a source changes nothing. A stored format.
model::TemplateDigest config_maps_digest(const ConfigMapNames& names, const model::ConfigMapVersions& known);

model::ConfigMapVersion read_config_map(const json::Value& config_map);

}  // namespace jobflow::jobs
