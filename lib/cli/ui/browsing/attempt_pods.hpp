// What a step's panel and the timeline share: the pods of some attempts, and notes on what the user may not read.
#pragma once

#include <fmt/core.h>

#include <map>

#include "cli/pods/step_pods.hpp"
#include "json/writer.hpp"

namespace jobflow::cli::ui {

class Notes {
 public:
  void add(std::string note) { notes_.push_back(std::move(note)); }

  // What the user may not read is left out, with a note.
  template <class Read>
  void try_to_read(std::string_view what, const Read& read) try {
    read();
  } catch (const RequestError& error) {
    if (error.code != http::forbidden) throw;
    add(fmt::format("You may not read {} in this namespace.", what));
  }

  void write(json::Writer& out) const {
    out.list("notes", [&] {
      for (const std::string& note : notes_) out.text_item(note);
    });
  }

 private:
  std::vector<std::string> notes_;
};

using PodsByJob = std::map<std::string, std::vector<Pod>>;

// The result has an entry for each job, by its name.
inline PodsByJob pods_of(Cluster& cluster, const std::vector<model::Job>& jobs, Notes& notes) {
  PodsByJob pods;
  std::vector<StepJob> wanted;
  for (const model::Job& job : jobs) {
    wanted.push_back({job.name, job.name, job.uid, job.kind});
    pods[job.name] = {};
  }
  notes.try_to_read("pods", [&] {
    for (Pod& pod : list_pods(cluster, wanted)) pods.at(pod.step).push_back(std::move(pod));
  });
  return pods;
}

inline model::StepState state_of(const model::Job& job) {
  using enum model::StepState;
  return std::array{Pending, Running, Succeeded, Failed}.at(static_cast<std::size_t>(job.phase));
}

}  // namespace jobflow::cli::ui
