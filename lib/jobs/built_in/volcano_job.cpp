// Volcano's batch.volcano.sh Job.
#include "jobs/built_in/volcano_job.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/time.hpp"
#include "jobs/built_in/fields.hpp"
#include "jobs/built_in/kind.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

// These plugins name a Service after the job, and make each pod's name its host name.
bool has_service(const json::Value& spec) {
  constexpr std::array plugins = {"svc", "mpi", "pytorch", "ray", "tensorflow"};
  const json::Value& used = at(spec, "plugins");
  return used.IsObject() && std::ranges::any_of(plugins, [&](const char* name) { return used.HasMember(name); });
}

// Volcano names pods' volumes after the job, and a volume's name is a DNS label.
std::size_t volume_suffix_length(const json::Value& spec) {
  if (!json::items(at(spec, "volumes")).empty()) return std::string_view("-xxxxxxxxxxxx").size();
  const json::Value& plugins = at(spec, "plugins");
  return plugins.IsObject() && plugins.HasMember("ssh") ? std::string_view("-ssh").size() : 0;
}

NameRules name_rules_of_tasks(const model::JobKind& /*kind*/, const json::Value& spec) {
  const bool service = has_service(spec);
  const std::size_t volume = volume_suffix_length(spec);
  NameRules rules{.suffix_length = volume, .no_dots = service || volume != 0, .starts_with_letter = service};
  std::uint32_t position = 0;
  for (const json::Value& task : json::items(at(spec, "tasks"))) {
    // Volcano's webhook checks a pod name that has the task's position in place of a replica's index.
    const std::size_t index = index_suffix_length(std::max(count(at(task, "replicas")), position + 1));
    rules.suffix_length = std::max(rules.suffix_length, 1 + volcano_task_name(task, position).size() + index);
    ++position;
  }
  return rules;
}

std::vector<json::Value*> pod_templates_of_tasks(const model::JobKind& /*kind*/, json::Value& spec) {
  std::vector<json::Value*> pods;
  if (json::Value* tasks = json::find(spec, "tasks")) {
    for (json::Value& task : json::items(*tasks)) {
      if (json::Value* pod = find_object(task, {"template"})) pods.push_back(pod);
    }
  }
  return pods;
}

void read_tasks(const json::Value& object, model::Job& job) {
  // In the order of model::PodPhase.
  constexpr std::array<std::string_view, 5> pod_phases = {"Pending", "Running", "Succeeded", "Failed", "Unknown"};
  std::unordered_set<std::string> names;
  for (const json::Value& spec : tasks_to_read(at(object, "spec", "tasks"))) {
    model::Task task{.name = volcano_task_name(spec, job.tasks.size()), .pods = count(at(spec, "replicas"))};
    const json::Value& counts = at(at(object, "status", "taskStatusCount"), task.name, "phase");
    std::ranges::transform(pod_phases, task.pods_by_phase.begin(),
                           [&](std::string_view phase) { return count(at(counts, phase)); });
    // The names become the keys of a map in the status.
    if (names.insert(task.name).second) job.tasks.push_back(std::move(task));
  }
}

std::string_view known_phase(const json::Value& phase) {
  constexpr std::array<std::string_view, 10> phases = {"Pending",  "Running", "Restarting",  "Completing", "Completed",
                                                       "Aborting", "Aborted", "Terminating", "Terminated", "Failed"};
  const auto* known = std::ranges::find(phases, json::text(phase));
  return known == phases.end() ? "" : *known;
}

void read_phase(const json::Value& state, model::Job& job) {
  const std::string_view phase = known_phase(at(state, "phase"));
  const auto explain = [&](std::string_view reason, std::string_view if_silent) {
    model::Note note = note_from(reason, state);
    if (note.message.empty()) note.message = if_silent;
    job.note = model::Sparse(std::move(note));
  };
  job.volcano_phase = phase;
  job.changed = read_time(at(state, "lastTransitionTime"));
  if (phase == "Completed") {
    job.phase = model::JobPhase::Succeeded;
  } else if (phase == "Failed") {
    job.phase = model::JobPhase::Failed;
    explain(model::failure::other, "the Volcano Job failed");
  } else if (phase == "Terminated") {
    job.phase = model::JobPhase::Failed;
    explain(model::failure::terminated, "the Volcano Job was terminated");
  } else if (phase == "Running" || phase == "Completing") {
    job.phase = model::JobPhase::Running;
  } else if (phase == "Terminating") {
    // It may never have run, and it cannot succeed.
    explain(phase, "the Volcano Job is being terminated");
  } else if (phase == "Aborting" || phase == "Aborted") {
    explain(phase, "the Volcano Job was aborted; resume it or delete it");
  } else if (phase == "Restarting") {
    explain(phase, "the Volcano Job is restarting");
  }
}

// Volcano counts a pod as running while its container crashes again and again.
model::PodReadiness readiness(const json::Value& object, const model::Job& job) {
  if (count(at(object, "status", "pending")) > 0) return model::PodReadiness::Starting;
  if (job.phase == model::JobPhase::Pending) return model::PodReadiness::Missing;
  const auto restarts_in_place = [](const json::Value& task) {
    return json::text(at(task, "template", "spec", "restartPolicy")) != "Never";
  };
  return std::ranges::any_of(json::items(at(object, "spec", "tasks")), restarts_in_place) ? model::PodReadiness::Unknown
                                                                                          : model::PodReadiness::Ready;
}

void read_state_of_tasks(const json::Value& object, model::Job& job) {
  const json::Value& status = at(object, "status");
  read_tasks(object, job);
  read_phase(at(status, "state"), job);
  job.pods = readiness(object, job);
  job.in_queue = job.volcano_phase == "Pending" || job.volcano_phase == "Aborted";
  job.restarts = count(at(status, "retryCount"));
  // Volcano's Go clients could not decode a flow whose status held any other text.
  const std::string duration = read_name(at(status, "runningDuration"));
  if (parse_duration(duration)) job.running_duration = duration;
}

}  // namespace

std::string volcano_task_name(const json::Value& task, std::size_t position) {
  std::string name = read_name(at(task, "name"));
  return name.empty() ? "default" + std::to_string(position) : name;
}

const Kind volcano_job = {
    .name_rules = name_rules_of_tasks,
    .pod_templates = pod_templates_of_tasks,
    .read_state = read_state_of_tasks,
};

}  // namespace jobflow::jobs
