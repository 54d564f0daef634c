#include "controller/cache/template_cache.hpp"

#include <fmt/format.h>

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
    : listener_(std::move(listener)),
      watch_(context, template_resource, "", WatchSet::Need::Required,
             {.changed = [this](const json::Value& object, Epoch epoch) { on_changed(object, epoch); },
              .deleted =
                  [this](const json::Value& object) {
                    templates_.erase(key_of(metadata_text(object, "namespace"), metadata_text(object, "name")));
                  },
              .listed = [this](const Listed& list) { on_listed(list); }}) {}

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
  // A spec that nests too deep to print is kept as none, and its steps say that it cannot become a job.
  const json::Value& spec = json::at(object, "spec");
  std::string text = json::too_deep(spec) ? "null" : json::dump(spec);
  if (text == known.spec) return;
  known.spec = std::move(text);
  listener_.defined(ns, name);
}

void TemplateCache::on_listed(const Listed& list) {
  std::erase_if(templates_, [&](const auto& entry) {
    return list.lacks(std::string_view(entry.first).substr(0, entry.first.find('/')), entry.second.seen, 0);
  });
  listener_.listed();
}

}  // namespace jobflow::controller
