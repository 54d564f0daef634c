#include "controller/save/template_status.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "json/writer.hpp"

namespace jobflow::controller {
namespace {

constexpr Duration delay = std::chrono::seconds(2);
constexpr std::size_t max_postponed = 15;
constexpr std::size_t max_in_flight = 2;
// Keeps a template that very many jobs share inside etcd's limit.
constexpr std::size_t max_listed = 5000;

std::string patch_for(const std::vector<std::string>& jobs) {
  json::Writer out;
  out.object("status", [&] {
    out.list("jobDependsOnList", [&] {
      for (const std::string& job : jobs) out.text_item(job);
    });
  });
  return out.finish();
}

}  // namespace

void TemplateStatus::check(const std::string& ns, const std::string& name) {
  if (name.starts_with(model::flow_template_prefix) || templates_.find(ns, name) == nullptr) return;
  to_check_.emplace(ns, name);
  arm();
}

void TemplateStatus::start() {
  started_ = true;
  arm();
}

void TemplateStatus::arm() {
  if (!started_ || timer_ || to_check_.empty() || in_flight_ != 0) return;
  timer_ = context_.loop.after(delay, [this] {
    timer_.reset();
    // While jobs wait to be created, the lists would be out of date again at once.
    if (context_.lanes.creates.has_waiting() && ++postponed_ < max_postponed) return arm();
    postponed_ = 0;
    collect();
    write_next();
  });
}

// One walk over all jobs serves every template that changed meanwhile, and needs no index.
void TemplateStatus::collect() {
  while (!to_check_.empty()) unwritten_[std::move(to_check_.extract(to_check_.begin()).value())];
  for (const auto& [owner, jobs] : jobs_.by_owner()) {
    Name name{namespace_of(owner), ""};
    for (const model::Job& job : jobs.all()) {
      if (job.presence == model::Presence::Gone) continue;
      name.second = *job.template_name;
      if (const auto list = unwritten_.find(name); list != unwritten_.end()) list->second.push_back(job.name);
    }
  }
}

void TemplateStatus::write_next() {
  while (!unwritten_.empty() && in_flight_ < max_in_flight) {
    auto entry = unwritten_.extract(unwritten_.begin());
    Name name = std::move(entry.key());
    std::vector<std::string>& jobs = entry.mapped();
    std::ranges::sort(jobs);
    jobs.resize(std::min(jobs.size(), max_listed));
    std::uint64_t listed = 0;
    for (const std::string& job : jobs) listed += hash_of_name(job);
    Template* known = templates_.find(name.first, name.second);
    if (known == nullptr || known->listed_jobs == listed) continue;

    ++in_flight_;
    context_.send({.method = kube::Method::Patch,
                   .target = template_resource.object(name.first, name.second, "status"),
                   .body = patch_for(jobs),
                   .content_type = kube::media::merge_patch,
                   .accept = kube::media::metadata_only,
                   .priority = kube::Priority::Background},
                  [this, name, listed](const kube::Response& reply) {
                    --in_flight_;
                    Template* written = templates_.find(name.first, name.second);
                    const kube::Version version = kube::version_of(object_in(reply));
                    // If a write that failed has landed after all, the watch will say so.
                    if (written != nullptr && version > written->listed_at) {
                      written->listed_jobs = listed;
                      written->listed_at = version;
                    }
                    if (!reply.ok() && !reply.not_found()) {
                      log::debug("template {}/{}: {}", name.first, name.second, reply.message());
                      to_check_.insert(name);
                    }
                    write_next();
                  });
  }
  arm();
}

}  // namespace jobflow::controller
