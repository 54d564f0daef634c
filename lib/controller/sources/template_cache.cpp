#include "controller/sources/template_cache.hpp"

#include <fmt/format.h>

#include <vector>

#include "store/volcano/patch_defaults.hpp"

namespace jobflow::controller {
namespace {

std::string key_of(std::string_view ns, std::string_view name) {
  return fmt::format("{}/{}", ns, name);
}

std::uint64_t hash_of_list(const json::Value& object) {
  std::uint64_t sum = 0;
  for (const json::Value& job : json::items(json::at(object, "status", "jobDependsOnList"))) {
    sum += hash_of_name(json::text(job));
  }
  return sum;
}

}  // namespace

TemplateCache::TemplateCache(const Context& context, Listener listener)
    : context_(context),
      listener_(std::move(listener)),
      watch_(context, template_resource, "", WatchSet::Need::Required,
             {.changed = [this](const json::Value& object, Epoch epoch) { on_changed(object, epoch); },
              .deleted =
                  [this](const json::Value& object) {
                    remove(key_of(metadata_text(object, "namespace"), metadata_text(object, "name")));
                  },
              .listed = [this](const Listed& list) { on_listed(list, false); }}),
      flow_template_watch_(
          context, flow_template_resource, "", WatchSet::Need::Optional,
          {.changed = [this](const json::Value& object, Epoch epoch) { on_flow_template(object, epoch); },
           .deleted =
               [this](const json::Value& object) {
                 remove(key_of(metadata_text(object, "namespace"),
                               model::flow_template_key(metadata_text(object, "name"))));
               },
           .listed = [this](const Listed& list) { on_listed(list, true); },
           .refused = listener_.listed}) {}

Template* TemplateCache::find(std::string_view ns, std::string_view name) {
  const auto found = templates_.find(key_of(ns, name));
  return found == templates_.end() ? nullptr : &found->second;
}

void TemplateCache::on_changed(const json::Value& object, Epoch epoch) {
  const std::string ns(metadata_text(object, "namespace"));
  const std::string name(metadata_text(object, "name"));
  Template& known = templates_[key_of(ns, name)];
  known.seen = epoch;
  if (const kube::Version version = kube::version_of(object); version > known.listed_at) {
    known.listed_at = version;
    known.listed_jobs = hash_of_list(object);
    listener_.written(ns, name);
  }
  define(ns, name, json::at(object, "spec"));
}

void TemplateCache::on_flow_template(const json::Value& object, Epoch epoch) {
  const std::string ns(metadata_text(object, "namespace"));
  const std::string name = model::flow_template_key(metadata_text(object, "name"));
  templates_[key_of(ns, name)].seen = epoch;
  define(ns, name, json::at(object, "spec"));
}

void TemplateCache::define(const std::string& ns, const std::string& name, const json::Value& spec) {
  Template& known = templates_.at(key_of(ns, name));
  // A spec that nests too deep to print is kept as none, and its steps say that it cannot become a job.
  std::string text = json::too_deep(spec) ? "null" : json::dump(spec);
  if (text == known.spec) return;
  known.spec = std::move(text);
  known.changed_at = context_.now();
  known.digest = digests_[ns][name] =
      name.starts_with(model::flow_template_prefix) ? store::flow_template_digest(spec) : store::template_digest(spec);
  listener_.defined(ns, name);
}

const model::TemplateDigests* TemplateCache::digests(std::string_view ns) const {
  const auto found = digests_.find(ns);
  return found == digests_.end() ? nullptr : &found->second;
}

void TemplateCache::remove(std::string_view key) {
  const std::size_t slash = key.find('/');
  if (const auto in_namespace = digests_.find(key.substr(0, slash)); in_namespace != digests_.end()) {
    in_namespace->second.erase(std::string(key.substr(slash + 1)));
    if (in_namespace->second.empty()) digests_.erase(in_namespace);
  }
  templates_.erase(std::string(key));
}

void TemplateCache::on_listed(const Listed& list, bool of_flows) {
  std::vector<std::string> lacking;
  for (const auto& [key, known] : templates_) {
    if ((std::ranges::count(key, '/') > 1) != of_flows) continue;
    if (list.lacks(std::string_view(key).substr(0, key.find('/')), known.seen, 0)) lacking.push_back(key);
  }
  for (const std::string& key : lacking) remove(key);
  listener_.listed();
}

}  // namespace jobflow::controller
