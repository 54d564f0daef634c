#include "cli/ui/browsing/timeline.hpp"

#include <algorithm>
#include <set>

#include "cli/cluster/stored_items.hpp"
#include "cli/render/terminal/words.hpp"
#include "cli/ui/browsing/attempt_pods.hpp"
#include "cli/view/critical_path.hpp"
#include "store/fields.hpp"

namespace jobflow::cli::ui {
namespace {

using model::StepState;
using model::Time;

// In a larger flow, listing all jobs and pods would take too long. The status then has to do.
constexpr std::size_t most_jobs_listed = 600;
constexpr std::size_t most_items_shown = 20;

// A stretch of time is mixed where nothing is left to tell how much of it was spent waiting.
struct Stretch {
  std::string_view kind;  // "waiting", "running" or "mixed"
  Time from;
  std::optional<Time> to;  // empty while it lasts
};

struct Lane {
  std::string title;
  StepState state;
  std::vector<Stretch> stretches;
};

// The lanes of one step or item.
struct Track {
  std::string item;
  bool failed = false;
  std::vector<Lane> lanes;

  model::Duration length(Time now) const {
    return lanes.back().stretches.back().to.value_or(now) - lanes.front().stretches.front().from;
  }
};

// Empty unless the pods still show it. A container that has restarted shows only its latest start.
std::optional<Time> first_start(const std::vector<Pod>& pods) {
  std::optional<Time> first;
  for (const Pod& pod : pods) {
    for (const Container& container : pod.containers) {
      if (container.restarts > 0) return std::nullopt;
      if (container.started) first = std::min(*container.started, first.value_or(*container.started));
    }
  }
  return first;
}

Lane lane_of(std::string title, StepState state, Time created, std::optional<Time> started, std::optional<Time> ended) {
  if (ended) ended = std::max(*ended, created);
  if (!started) return {std::move(title), state, {{state == StepState::Pending ? "waiting" : "mixed", created, ended}}};
  // These times come from several machines' clocks.
  started = std::clamp(*started, created, ended.value_or(Time::max()));
  return {std::move(title), state, {{"waiting", created, started}, {"running", *started, ended}}};
}

std::optional<Time> end_of(const StepView& work) {
  if (!work.ended()) return std::nullopt;
  return work.completion_time ? work.completion_time : work.start_time;
}

class Timeline {
 public:
  Timeline(Cluster& cluster, const StoredFlow& stored)
      : stored_(stored), view_(stored.view()), now_(std::chrono::floor<model::Duration>(cluster.loop().wall_time())) {
    std::size_t size = 0;
    for (const StepView& step : view_.steps) size += std::max<std::size_t>(step.counts.total, 1);
    is_large_ = size > most_jobs_listed;
    if (is_large_) {
      notes_.add("This flow is large, so only the times that its status holds are shown.");
      return;
    }
    FlowJobs found = list_jobs(cluster, stored);
    if (found.refusal)
      notes_.add("You may not read jobs in this namespace, so only the times in the status are shown.");
    pods_ = pods_of(cluster, found.jobs, notes_);
    std::ranges::sort(found.jobs, {}, &model::Job::attempt);
    for (model::Job& job : found.jobs) jobs_[job.node].push_back(std::move(job));
  }

  std::string describe() {
    const std::vector<std::string> path = critical_path(view_, now_);
    const std::set critical(path.begin(), path.end());
    json::Writer out;
    out.list("rows", [&] {
      for (const StepView& step : view_.steps) {
        std::vector<Track> tracks = step.fans_out ? item_tracks(step) : std::vector<Track>();
        std::ranges::stable_sort(tracks, std::greater(),
                                 [&](const Track& track) { return std::pair(track.failed, track.length(now_)); });
        tracks.resize(std::min(tracks.size(), most_items_shown));
        const std::size_t others = step.counts.total - std::min(step.counts.total, tracks.size());
        if (Track own = track_of(step, model::node_id(step.name)); !own.lanes.empty())
          tracks.insert(tracks.begin(), std::move(own));
        if (tracks.empty()) continue;
        out.object_item([&] {
          out.text("step", step.name);
          out.flag("critical", critical.contains(step.name));
          out.number("otherItems", static_cast<std::int64_t>(others));
          out.list("lanes", [&] {
            for (const Track& track : tracks) write_lanes(out, track);
          });
        });
      }
    });
    notes_.write(out);
    return out.finish();
  }

 private:
  static void write_lanes(json::Writer& out, const Track& track) {
    for (const Lane& lane : track.lanes) {
      out.object_item([&] {
        out.text_if_any("item", track.item);
        out.text("title", lane.title);
        out.text("state", model::to_string(lane.state));
        out.list("stretches", [&] {
          for (const Stretch& stretch : lane.stretches) {
            out.object_item([&] {
              out.text("kind", stretch.kind);
              store::write_time(out, "from", stretch.from);
              store::write_time(out, "to", stretch.to);
            });
          }
        });
      });
    }
  }

  std::vector<Track> item_tracks(const StepView& step) {
    std::vector<Track> tracks;
    if (is_large_ || !stored_.flow.errors.empty()) {
      for (const StepView& item : step.items) tracks.push_back(track_of(item, std::nullopt));
    } else {
      for (const plan::ListedItem& item : list_items(stored_, step.name))
        tracks.push_back(track_of(view_item(step.name, item.label, item.record, item.status), item.status.node));
    }
    std::erase_if(tracks, [](const Track& track) { return track.lanes.empty(); });
    return tracks;
  }

  Track track_of(const StepView& work, std::optional<model::NodeId> node) {
    Track track{work.label, work.state == StepState::Failed};
    const std::span<const model::Job> jobs = node ? jobs_[*node] : std::span<const model::Job>();
    for (const model::Job& job : jobs) {
      std::optional<Time> started = first_start(pods_.at(job.name));
      if (!started && job.attempt == work.attempt) started = work.running_since;
      track.lanes.push_back(lane_of(fmt::format("attempt {}", job.attempt), state_of(job), job.created, started,
                                    job.ended() ? job.changed.value_or(job.created) : std::optional<Time>()));
    }
    if (!work.start_time) return track;
    // The status has the start of the run's first attempt, but knows only when the latest began to run.
    const Time start = *work.start_time;
    const auto first_of_run = std::ranges::find_if(jobs, [&](const model::Job& job) { return job.created >= start; });
    if (first_of_run == jobs.end()) {
      track.lanes.push_back(lane_from_status(work));
    } else if (first_of_run->created > start && first_of_run->attempt > 1) {
      track.lanes.insert(track.lanes.begin() + (first_of_run - jobs.begin()),
                         {"earlier attempts", StepState::Failed, {{"mixed", start, first_of_run->created}}});
    } else if (jobs.back().attempt < work.attempt) {
      const Time retried = track.lanes.back().stretches.back().to.value_or(start);
      track.lanes.push_back({"later attempts", work.state, {{"mixed", retried, end_of(work)}}});
    }
    return track;
  }

  static Lane lane_from_status(const StepView& work) {
    if (work.fans_out)
      return {count_of(work.counts.total, "item"), work.state, {{"mixed", *work.start_time, end_of(work)}}};
    if (work.attempt == 0) return {"no job", work.state, {{"mixed", *work.start_time, end_of(work)}}};
    Lane lane = lane_of("attempt 1", work.state, *work.start_time, work.running_since, end_of(work));
    if (work.attempt == 1) return lane;
    lane.title = fmt::format("up to attempt {}", work.attempt);
    lane.stretches.front().kind = "mixed";
    return lane;
  }

  const StoredFlow& stored_;
  const FlowView view_;
  const Time now_;
  bool is_large_ = false;
  Notes notes_;
  PodsByJob pods_;
  std::map<model::NodeId, std::vector<model::Job>> jobs_;  // each list has the oldest first
};

}  // namespace

std::string describe_timeline(Cluster& cluster, const StoredFlow& stored) {
  return Timeline(cluster, stored).describe();
}

}  // namespace jobflow::cli::ui
