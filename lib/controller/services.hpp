// What the reconcilers of all flows work with.
#pragma once

#include "controller/context.hpp"
#include "kube/events.hpp"

namespace jobflow::controller {

class ArtifactStores;
class ConfigMapWatches;
class JobPodWatch;
class DescribedKinds;
class FlowCache;
class FullNamespaces;
class HistoryStore;
class InstalledCrd;
class JobCache;
class Locks;
class PodReleaser;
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
  JobPodWatch& pods;
  FullNamespaces& full_namespaces;
  ResultStore& results;
  Schedules& schedules;
  ConfigMapWatches& config_maps;
  ArtifactStores& stores;
  Sweeper& sweeper;
  DescribedKinds& kinds;
  PodReleaser& releaser;
  Locks& locks;
  HistoryStore& history;
  bool draining = false;  // during a shutdown, passes only store the status
};

}  // namespace jobflow::controller
