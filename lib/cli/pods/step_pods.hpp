// Lists the pods of steps' jobs, whatever their kinds, and chooses which log to show.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/cluster/cluster.hpp"
#include "cli/view/flow_view.hpp"
#include "jobs/pod_status/failure.hpp"

namespace jobflow::cli {

struct Container {
  std::string name;
  std::int64_t restarts = 0;  // each restart begins a new log
  bool has_log = false;       // it has started
  bool running = false;
  bool init = false;
  bool is_helper = false;        // the helper's containers matter only if something goes wrong
  std::size_t report_lines = 0;  // lines of the helper's report at the end of its log, which are not shown
  bool failed = false;           // its last run ended with an error, and it is no sidecar, which is killed in the end
  std::optional<model::Time> started;
  std::string state;  // "running", or the kubelet's reason why it waits or has ended

  bool is_of_note() const { return !is_helper || failed || restarts > 0; }
};

struct Pod {
  std::string step;
  std::string name;
  std::string uid;
  std::string phase;
  std::string node;
  std::vector<Container> containers;  // init containers first
  std::string default_container;      // as its annotation for kubectl says
  bool deleting = false;
  std::optional<jobs::FailedPod> failure;
};

struct StepJob {
  std::string step;
  std::string name;
  std::string uid;  // if known, the pods that an earlier job of that name left behind are passed over
  std::optional<model::JobKind> kind;  // if not known, it is one of the built-in ones
};
StepJob job_of(const StepView& work);

// Returns the pods in the order of `jobs`.
std::vector<Pod> list_pods(Cluster& cluster, const std::vector<StepJob>& jobs);

struct ContainerLog {
  const Pod* pod;
  std::string container;
};
// Among the pods of one job, finds the container that made the job fail, if that is still there.
std::optional<ContainerLog> failed_log(std::span<const Pod> pods);
// Among the pods of one job, finds the container that does the work, or the init container that holds it up. Returns
// nothing if none has started.
std::optional<ContainerLog> main_log(std::span<const Pod> pods);

kube::Request log_request(const Cluster& cluster, const Pod& pod, const std::string& container);

}  // namespace jobflow::cli
