// Follows the ConfigMaps that one flow's steps read, for those steps to which a change could matter.
#pragma once

#include "controller/flow_context.hpp"
#include "controller/kinds/described_kinds.hpp"
#include "controller/sources/config_map_watch.hpp"
#include "controller/sources/template_cache.hpp"
#include "jobs/config_maps.hpp"

namespace jobflow::controller {

class StepConfigMaps {
 public:
  StepConfigMaps(const FlowContext& context, ConfigMapWatches& watches, TemplateCache& templates)
      : context_(context), watches_(watches), templates_(templates) {}
  ~StepConfigMaps();
  StepConfigMaps(const StepConfigMaps&) = delete;
  StepConfigMaps& operator=(const StepConfigMaps&) = delete;

  // Finds the ConfigMaps that the steps read, and opens or closes the watch. Call whenever the spec or a template has
  // changed.
  void find_names(const DescribedKinds& kinds);
  // Whether passes must wait until the ConfigMaps have been listed. The flow is woken when they have.
  bool is_awaited() const { return watch_ && watch_->versions() == nullptr && watch_->refusal().empty(); }
  // Brings facts() up to date, and returns whether any of the ConfigMaps has changed since the last call.
  bool refresh();

  const model::ConfigMapFacts& facts() const { return facts_; }
  // Why the step cannot start yet.
  std::optional<model::Note> obstacle(const model::Step& step) const;
  bool idle() const { return watch_ == nullptr; }

 private:
  void close_watch();

  const FlowContext& context_;
  ConfigMapWatches& watches_;
  TemplateCache& templates_;
  std::map<std::string, jobs::ConfigMapNames> names_;  // by step
  std::shared_ptr<ConfigMapWatch> watch_;
  model::ConfigMapFacts facts_;
  bool changed_ = false;
};

inline constexpr std::string_view config_map_not_found = "ConfigMapNotFound";

}  // namespace jobflow::controller
