// Reads a step's outputs from the termination messages of its job's pods, and from a log where a message points there.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <variant>

#include "helper/report.hpp"
#include "jobs/pod_status/output_file.hpp"
#include "json/json.hpp"
#include "model/job.hpp"

namespace jobflow::jobs {

// How many bytes of each container's termination message the kubelet keeps, once the pod has `added` more containers.
std::size_t message_limit(const json::Value& pod_spec, std::size_t added = 0);

model::PodMessages read_messages(const json::Value& pod);

// Names a container whose outputs are in the last `lines` lines of its log.
struct WantedLog {
  std::string pod;
  std::string container;
  std::size_t lines = 0;
};

// Takes the pods that have succeeded in any order, and keeps only the values.
class OutputCollector {
 public:
  // `job` must have outputs.
  explicit OutputCollector(model::Job job) : job_(std::move(job)) {}

  const model::Job& job() const { return job_; }
  void add_pod(const json::Value& pod);
  // Use this in place of add_pod() if the job has one pod, and its messages are known already.
  void add_only_pod(const model::PodMessages& pod) { add(pod, {}); }

  // Once all pods have been added, give each log that this asks for to add_log(), or an empty text if it is lost.
  std::optional<WantedLog> wanted_log() const;
  void add_log(std::string_view log);

  // Gives every output, or why the attempt fails.
  std::variant<model::TextMap, model::Note> result() const;

 private:
  // Decides between containers that write the same output: the lowest rank wins. Its parts are the task, the Job's
  // index in a JobSet, the pod's index, the pod's name and the container's position.
  using Rank = std::tuple<std::ptrdiff_t, std::uint32_t, std::uint32_t, std::string, std::size_t>;

  struct ReportInLog {
    WantedLog log;
    std::string message;
  };

  bool owns(const json::Value& pod) const;
  Rank rank_of(const json::Value& pod) const;
  void add(const model::PodMessages& pod, Rank rank);
  void add_written(std::string_view content, const Rank& rank);
  void add_report(const std::optional<helper::Report>& report, const WantedLog& source, const Rank& rank);
  void offer(const std::string& output, WrittenOutput written, const Rank& rank);
  model::Note why_missing(std::span<const std::string_view> outputs) const;

  model::Job job_;
  std::map<std::string, std::pair<Rank, WrittenOutput>> found_;
  std::map<Rank, ReportInLog> in_logs_;
  model::TextMap missing_files_;        // the path, by the output's name
  std::optional<model::Note> failure_;  // fails the attempt, whatever other pods give
  std::string json_error_;
  bool has_pods_ = false;
};

}  // namespace jobflow::jobs
