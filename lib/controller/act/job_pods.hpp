// Builds the requests that list a job's pods, and reads their replies.
#pragma once

#include <fmt/core.h>

#include <string>

#include "controller/context.hpp"
#include "jobs/jobs.hpp"
#include "model/names.hpp"

namespace jobflow::controller {

// Returns the URL that lists up to `limit` of the pods with that label.
inline std::string pods_with_label(std::string_view ns, std::string_view label, std::string_view value,
                                   std::string_view field_selector, std::size_t limit) {
  std::string target = kube::with_query(kube::pods.collection(ns), "limit", std::to_string(limit));
  target = kube::with_query(std::move(target), "labelSelector", fmt::format("{}={}", label, model::label_value(value)));
  return field_selector.empty() ? target : kube::with_query(std::move(target), "fieldSelector", field_selector);
}

inline std::string pods_of_job(std::string_view ns, const model::JobKind& kind, std::string_view job,
                               std::string_view field_selector, std::size_t limit) {
  return pods_with_label(ns, kind->pod_job_label, job, field_selector, limit);
}

inline constexpr std::string_view pods_not_stopped = "status.phase!=Succeeded,status.phase!=Failed";

// Whether the list is whole and empty. A request that failed proves nothing, so it gives false.
inline bool shows_no_pods(const json::Value& list) {
  return kube::version_of(list) != 0 && json::items(json::at(list, "items")).empty() &&
         metadata_text(list, "continue").empty();
}

}  // namespace jobflow::controller
