#pragma once

#include <fmt/core.h>

#include <string>

#include "controller/context.hpp"
#include "jobs/jobs.hpp"
#include "model/names.hpp"

namespace jobflow::controller {

// What to list for some of the pods of a job.
inline std::string pods_of_job(std::string_view ns, model::JobKind kind, std::string_view job,
                               std::string_view field_selector, std::size_t limit) {
  std::string target = kube::with_query(kube::pods.collection(ns), "limit", std::to_string(limit));
  target = kube::with_query(std::move(target), "labelSelector",
                            fmt::format("{}={}", jobs::info(kind).pod_job_label, model::label_value(job)));
  return kube::with_query(std::move(target), "fieldSelector", field_selector);
}

}  // namespace jobflow::controller
