// Starts the pod through which an artifact is downloaded, and deletes it in the end.
#pragma once

#include "cli/cluster/cluster.hpp"
#include "cli/render/terminal/console.hpp"

namespace jobflow::cli {

struct PodStart {
  enum class State : std::uint8_t { Waiting, Fetching, Ready, Failed };
  State state = State::Waiting;
  std::string cause;  // why it has failed, or what it waits for if that is unusual
};

PodStart read_pod_start(const json::Value& pod);

class DownloadPod {
 public:
  DownloadPod(Cluster& cluster, json::Document manifest, const Console& console);
  ~DownloadPod();
  DownloadPod(const DownloadPod&) = delete;
  DownloadPod& operator=(const DownloadPod&) = delete;

  // Creates the pod and returns once it runs, or throws. Fetching from a bucket does not count towards `timeout`, and a
  // zero `timeout` means none. `meanwhile` is called several times a second, and may throw to give up.
  void start(Duration timeout, const std::function<void(PodStart::State)>& meanwhile);
  const std::string& name() const { return name_; }

 private:
  void create();
  std::string last_warning(const json::Value& pod);

  Cluster& cluster_;
  const json::Document manifest_;
  const Console& console_;
  const std::string name_;
  bool may_exist_ = false;
};

}  // namespace jobflow::cli
