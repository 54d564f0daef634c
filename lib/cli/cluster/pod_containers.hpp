// The containers whose logs belong to a job.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "json/json.hpp"
#include "model/job.hpp"

namespace jobflow::cli {

struct Container {
  std::string pod;
  std::string pod_uid;
  std::string name;
  std::int64_t restarts = 0;  // each has a log of its own
  bool has_log = false;       // it has started
  std::string waiting_for;    // the kubelet's reason, if it has not
};

// Init containers first. Empty for a pod that an earlier job of the same name left behind.
std::vector<Container> containers_of(const json::Value& pod, const model::Job& job);

}  // namespace jobflow::cli
