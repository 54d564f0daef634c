#include "jobs/pod_status/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/numbers.hpp"
#include "jobs/built_in/fields.hpp"
#include "jobs/jobs.hpp"
#include "jobs/pod_status/symptoms.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

// The kubelet cuts a message at these.
constexpr std::size_t container_limit = 4096;
constexpr std::size_t pod_limit = 12 * std::size_t{1024};

std::uint32_t index_in(const json::Value& metadata, std::initializer_list<std::string_view> annotations) {
  std::uint32_t index = 0;
  for (const std::string_view key : annotations) {
    if (std::string_view text = json::text(at(metadata, "annotations", key)); take_number(text, index, 10)) break;
  }
  return index;
}

std::string_view message_of(const json::Value& pod, std::string_view container) {
  for (const json::Value& status : json::items(at(pod, "status", "containerStatuses"))) {
    if (json::text(at(status, "name")) == container) return json::text(at(status, "state", "terminated", "message"));
  }
  return {};
}

model::Note missing(std::string message) {
  return {std::string(model::failure::output_missing), std::move(message)};
}

model::Note too_large(std::string message) {
  return {std::string(model::failure::output_too_large), std::move(message)};
}

}  // namespace

std::size_t message_limit(const json::Value& pod_spec, std::size_t added) {
  std::size_t containers = added;
  for (const std::string_view list : {"containers", "initContainers", "ephemeralContainers"})
    containers += json::items(at(pod_spec, list)).size();
  return std::min(container_limit, pod_limit / std::max<std::size_t>(containers, 1));
}

model::PodMessages read_messages(const json::Value& pod) {
  model::PodMessages messages{.pod = std::string(json::text(at(pod, "metadata", "name"))),
                              .limit = message_limit(at(pod, "spec"))};
  for (const json::Value& container : json::items(at(pod, "spec", "containers"))) {
    const std::string_view name = json::text(at(container, "name"));
    messages.by_container.emplace_back(name, message_of(pod, name));
  }
  return messages;
}

// The pods of an earlier job of the same name may be left.
bool OutputCollector::owns(const json::Value& pod) const {
  const std::string uid = job_uid_of(job_.kind, pod);
  if (!uid.empty()) return uid == job_.uid;
  return job_.kind == model::JobKind::JobSet ||
         (!job_.kind->is_built_in && read_time(at(pod, "metadata", "creationTimestamp")) >= job_.created);
}

OutputCollector::Rank OutputCollector::rank_of(const json::Value& pod) const {
  const json::Value& metadata = at(pod, "metadata");
  const std::string_view task = json::text(at(metadata, "labels", job_.kind->pod_task_label));
  return {
      std::ranges::find_if(job_.tasks, [&](const model::Task& each) { return each.name == task; }) - job_.tasks.begin(),
      index_in(metadata, {"jobset.sigs.k8s.io/job-index"}),
      index_in(metadata, {"batch.kubernetes.io/job-completion-index", "volcano.sh/task-index"}),
      std::string(json::text(at(metadata, "name"))), 0};
}

void OutputCollector::add_pod(const json::Value& pod) {
  if (json::text(at(pod, "status", "phase")) == "Succeeded" && owns(pod)) add(read_messages(pod), rank_of(pod));
}

void OutputCollector::add(const model::PodMessages& pod, Rank rank) {
  has_pods_ = true;
  for (const auto& [container, message] : pod.by_container) {
    const bool is_report = ++std::get<4>(rank) == 1 && !job_.started->file_outputs.empty();
    const WantedLog log{pod.pod, container, is_report ? helper::lines_in_log(message) : 0};
    if (log.lines > 0) {
      in_logs_[rank] = {log, message};
    } else if (is_report) {
      add_report(helper::receive(message), log, rank);
    } else if (message.size() >= pod.limit) {
      failure_ =
          too_large(fmt::format("Container {} of pod {} filled the {} bytes that the kubelet keeps; use outputFiles",
                                container, pod.pod, pod.limit));
    } else {
      add_written(message, rank);
    }
  }
}

void OutputCollector::add_written(std::string_view content, const Rank& rank) {
  OutputFile file = parse_output_file(content, job_.started->outputs);
  if (json_error_.empty()) json_error_ = std::move(file.json_error);
  for (auto& [output, written] : file.outputs) {
    if (std::ranges::count(job_.started->file_outputs, output) > 0) continue;
    if (!written.flaw.empty()) written.flaw = "cannot be read from $JOBFLOW_OUTPUTS: " + written.flaw;
    offer(output, std::move(written), rank);
  }
}

void OutputCollector::add_report(const std::optional<helper::Report>& report, const WantedLog& source,
                                 const Rank& rank) {
  using State = helper::FileValue::State;
  if (!report) {
    failure_ = missing(fmt::format("The outputs of pod {} did not arrive whole: its {} was cut, replaced or lost",
                                   source.pod, source.lines > 0 ? "log" : "termination message"));
    return;
  }
  add_written(report->written, rank);
  for (const auto& [output, file] : report->files) {
    if (file.state == State::Read) offer(output, {file.text}, rank);
    if (file.state == State::Missing) missing_files_[output] = file.text;
    if (file.state == State::NotText)
      offer(output, {"", fmt::format("is not UTF-8; encode {}, for example with base64", file.text)}, rank);
    if (file.state == State::TooLarge) {
      failure_ =
          too_large(fmt::format("{} is too large for the output {}. A value may have {} KiB, and all of a step "
                                "together {} KiB; pass more as an artifact",
                                file.text, output, helper::max_value_bytes >> 10U, helper::max_total_bytes >> 10U));
    }
  }
}

void OutputCollector::offer(const std::string& output, WrittenOutput written, const Rank& rank) {
  const auto known = found_.find(output);
  if (known == found_.end() || rank < known->second.first) found_[output] = {rank, std::move(written)};
}

// A job of many pods may have as many logs, and mostly the first decides.
std::optional<WantedLog> OutputCollector::wanted_log() const {
  if (in_logs_.empty() || failure_) return std::nullopt;
  const auto is_decided = [&](const std::string& output) {
    return found_.contains(output) && found_.at(output).first < in_logs_.begin()->first;
  };
  if (std::ranges::all_of(job_.started->outputs, is_decided)) return std::nullopt;
  return in_logs_.begin()->second.log;
}

void OutputCollector::add_log(std::string_view log) {
  const auto first = in_logs_.extract(in_logs_.begin());
  add_report(helper::receive(first.mapped().message, log), first.mapped().log, first.key());
}

std::variant<model::TextMap, model::Note> OutputCollector::result() const {
  if (failure_) return *failure_;
  model::TextMap values;
  std::vector<std::string_view> absent;
  for (const std::string& output : job_.started->outputs) {
    const auto found = found_.find(output);
    if (found == found_.end()) {
      absent.emplace_back(output);
      continue;
    }
    const auto& [text, flaw] = found->second.second;
    if (!flaw.empty()) return missing(fmt::format("The output {} of job {} {}", output, job_.name, flaw));
    values.emplace(output, text);
  }
  if (absent.empty()) return values;
  return why_missing(absent);
}

model::Note OutputCollector::why_missing(std::span<const std::string_view> outputs) const {
  const std::string names = fmt::to_string(fmt::join(outputs, ", "));
  if (!has_pods_) return missing(fmt::format("The pods of job {} were gone before {} could be read", job_.name, names));
  for (const std::string_view output : outputs) {
    if (const auto file = missing_files_.find(output); file != missing_files_.end())
      return missing(fmt::format("Job {} left no readable file {} for the output {}", job_.name, file->second, output));
  }
  if (json_error_.empty()) return missing(fmt::format("Job {} did not write {} to $JOBFLOW_OUTPUTS", job_.name, names));
  return missing(fmt::format("{} cannot be read, since job {} wrote {}", names, job_.name, json_error_));
}

}  // namespace jobflow::jobs
