#include "controller/sources/config_map_watch.hpp"

#include "jobs/config_maps.hpp"

namespace jobflow::controller {

ConfigMapWatch::ConfigMapWatch(const Context& context, const std::string& ns)
    : reflector_(context.api, context.loop, {kube::config_maps, ns},
                 {.listing =
                      [this] {
                        unlisted_ = {std::views::keys(versions_).begin(), std::views::keys(versions_).end()};
                        set_broken(synced_);
                      },
                  .changed = [this](const json::Value& object) { on_changed(object); },
                  .listed = [this](kube::Version) { on_listed(); },
                  .deleted =
                      [this](const json::Value& object) {
                        versions_.erase(std::string(metadata_text(object, "name")));
                        notify(metadata_text(object, "name"));
                      },
                  .watching = [this] { set_broken(false); },
                  .failed = [this](const kube::Response& reply) { on_failed(reply); }}) {}

void ConfigMapWatch::on_failed(const kube::Response& reply) {
  set_broken(synced_);
  if (reply.code != 403 || !refusal_.empty()) return;
  refusal_ = reply.message();
  notify("");
}

void ConfigMapWatch::set_broken(bool is_broken) {
  if (!is_broken && synced_) refusal_.clear();
  if (std::exchange(is_broken_, is_broken) != is_broken) notify("");
}

void ConfigMapWatch::on_changed(const json::Value& object) {
  const std::string name(metadata_text(object, "name"));
  unlisted_.erase(name);
  model::ConfigMapVersion& known = versions_[name];
  if (std::exchange(known, jobs::read_config_map(object)).digest != known.digest && synced_) notify(name);
}

void ConfigMapWatch::on_listed() {
  const bool is_news = !std::exchange(synced_, true) || !unlisted_.empty();
  for (const std::string& name : std::exchange(unlisted_, {})) versions_.erase(name);
  set_broken(false);
  if (is_news) notify("");
}

void ConfigMapWatch::notify(std::string_view name) const {
  for (const auto& listener : listeners) listener.second(name);
}

std::shared_ptr<ConfigMapWatch> ConfigMapWatches::open(const std::string& ns) {
  if (auto watch = watches_[ns].lock()) return watch;
  std::erase_if(watches_, [](const auto& entry) { return entry.second.expired(); });
  auto watch = std::make_shared<ConfigMapWatch>(context_, ns);
  watches_[ns] = watch;
  return watch;
}

}  // namespace jobflow::controller
