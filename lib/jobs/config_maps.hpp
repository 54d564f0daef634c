// Finds the ConfigMaps that a step's pods read, and digests their data, so that a change to one can be noticed.
#pragma once

#include <map>
#include <string>

#include "json/json.hpp"
#include "model/flow.hpp"
#include "model/sources.hpp"

namespace jobflow::jobs {

// Maps the name of each ConfigMap to whether it is optional, so that the pod can start without it.
using ConfigMapNames = std::map<std::string, bool, std::less<>>;

// Adds the ConfigMaps that the pod mounts, or reads variables from.
void add_config_maps_of(const json::Value& pod_template, ConfigMapNames& names);

// Whether a change of the step's ConfigMaps could matter: to its cache key, its approval, or a rerun.
bool tracks_config_maps(const model::Flow& flow, const model::Step& step);

// Returns the ConfigMaps that the step's next job would read. A name that comes from an item or an output is not known
// yet, so it still holds the reference. Unless the step's kind is built in, pass that kind with its description as
// `described`.
ConfigMapNames config_maps_of(const model::Flow& flow, const model::Step& step, std::string_view template_spec,
                              const model::JobKind* described = nullptr);

// Returns the name of the first ConfigMap that the pod needs and the namespace lacks, or an empty string.
std::string missing_config_map(const ConfigMapNames& names, const model::ConfigMapVersions& known);

// Digests the data of these ConfigMaps into the high half of a TemplateDigest, which is a stored format. Returns 0 if a
// required one is missing, since deleting a ConfigMap must not count as a change.
model::TemplateDigest config_maps_digest(const ConfigMapNames& names, const model::ConfigMapVersions& known);

model::ConfigMapVersion read_config_map(const json::Value& config_map);

}  // namespace jobflow::jobs
