// What the reconcilers of all flows work with.
#pragma once

#include "controller/context.hpp"
#include "kube/events.hpp"

namespace jobflow::controller {

class ArtifactStores;
class ConfigMapWatches;
class EvictionWatch;
class FlowCache;
class FullNamespaces;
class InstalledCrd;
class JobCache;
class ProbeSources;
class ResultStore;
class Schedules;
class Sweeper;
class SymptomWatches;
class TemplateCache;

struct Services {
  Context& context;
  FlowCache& flows;
  JobCache& jobs;
  TemplateCache& templates;
  InstalledCrd& crd;
  kube::EventRecorder& events;
  ProbeSources& probes;
  SymptomWatches& symptoms;
  EvictionWatch& evictions;
  FullNamespaces& full_namespaces;
  ResultStore& results;
  Schedules& schedules;
  ConfigMapWatches& config_maps;
  ArtifactStores& stores;
  Sweeper& sweeper;
  bool draining = false;  // passes only store the status
};

}  // namespace jobflow::controller
