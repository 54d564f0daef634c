#include "cli/cluster/job_logs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <list>
#include <set>
#include <tuple>
#include <utility>

#include "cli/cluster/pod_containers.hpp"
#include "cli/render/log_lines.hpp"
#include "jobs/jobs.hpp"

namespace jobflow::cli {
namespace {

constexpr kube::Resource pods{"v1", "pods"};
constexpr auto poll_interval = std::chrono::seconds(1);
constexpr std::size_t most_streams = 64;

class JobLogs {
 public:
  JobLogs(Cluster& cluster, const LogsOptions& options, const Console& console, model::Job job)
      : cluster_(cluster), options_(options), console_(console), job_(std::move(job)) {}

  // One container after another.
  bool print() {
    const std::vector<Container> containers = list_containers();
    for (const Container& container : containers) {
      if (!container.has_log) continue;
      open(container, containers.size() > 1);
      while (!streams_.empty()) serve();
    }
    return conclude(containers);
  }

  // All containers at once, and new ones as they start, until the job has ended.
  bool follow() {
    for (;;) {
      const bool ended = job_has_ended();  // before the pods are listed, so that none is missed
      const std::vector<Container> containers = list_containers();
      bool deferred = false;
      for (const Container& container : containers) {
        if (!container.has_log || opened_.contains(identity_of(container))) continue;
        if (streams_.size() < most_streams) {
          open(container, containers.size() > 1 || has_several_pods());
        } else {
          deferred = true;
        }
      }
      if (deferred && !std::exchange(warned_of_limit_, true)) {
        console_.warn(fmt::format("following {} containers at a time; the others come as these end", most_streams));
      }
      if (ended && streams_.empty()) return conclude(containers);
      serve();
    }
  }

 private:
  struct Stream {
    LogLines lines;
    Pending request;
    bool ended = false;
  };
  using Identity = std::tuple<std::string, std::string, std::int64_t>;

  static Identity identity_of(const Container& container) {
    return {container.pod_uid, container.name, container.restarts};
  }

  bool has_several_pods() const { return job_.tasks.size() > 1 || (!job_.tasks.empty() && job_.tasks[0].pods > 1); }

  bool job_has_ended() {
    const jobs::KindInfo& kind = jobs::info(job_.kind);
    const auto object = cluster_.find(kube::Resource{kind.api_version, kind.plural}.object(cluster_.ns(), job_.name));
    if (!object) return true;
    const model::Job latest = jobs::read_job(job_.kind, *object, options_.name);
    return latest.uid != job_.uid || latest.ended();
  }

  std::vector<Container> list_containers() {
    const std::string selector = fmt::format("{}={}", jobs::info(job_.kind).pod_job_label, job_.name);
    std::vector<Container> containers;
    cluster_.list(
        kube::with_query(pods.collection(cluster_.ns()), "labelSelector", selector),
        [&](const json::Value& pod) { std::ranges::move(containers_of(pod, job_), back_inserter(containers)); });
    if (options_.container.empty() || containers.empty()) return containers;
    std::erase_if(containers, [&](const Container& container) { return container.name != options_.container; });
    const bool another_task_may_bring_it = options_.follow && job_.tasks.size() > 1;
    if (containers.empty() && !another_task_may_bring_it) {
      throw std::runtime_error(fmt::format("no pod of job {} has a container \"{}\"", job_.name, options_.container));
    }
    return containers;
  }

  std::string log_target(const Container& container) const {
    std::string target =
        kube::with_query(pods.object(cluster_.ns(), container.pod, "log"), "container", container.name);
    if (options_.follow) target = kube::with_query(target, "follow", "true");
    if (options_.timestamps) target = kube::with_query(target, "timestamps", "true");
    if (options_.tail >= 0) target = kube::with_query(target, "tailLines", std::to_string(options_.tail));
    return target;
  }

  void open(const Container& container, bool prefixed) {
    constexpr std::array colours = {Colour::Cyan, Colour::Green, Colour::Yellow, Colour::Magenta, Colour::Blue};
    const std::string source = fmt::format("{}/{}", container.pod, container.name);
    const Colour colour = colours.at(opened_.size() % colours.size());
    opened_.insert(identity_of(container));
    std::string prefix = prefixed ? console_.style().paint(colour, fmt::format("[{}]", source)) + ' ' : "";
    Stream& stream = streams_.emplace_back(Stream{LogLines(std::move(prefix), console_.is_terminal())});
    stream.request = cluster_.api().stream(
        {.target = log_target(container), .accept = "*/*", .timeout = Duration::zero()},
        {.chunk = [this, &stream](std::string_view piece) { console_.print(stream.lines.feed(piece)); },
         .ended = [this, &stream, source](const kube::Response& response) { close(stream, source, response); }});
  }

  void close(Stream& stream, const std::string& source, const kube::Response& response) {
    console_.print(stream.lines.finish());
    stream.ended = true;
    if (!response.ok()) {
      console_.error(fmt::format("{}: {}", source, cluster_.failure(response).what()));
      failed_ = true;
    }
    if (serving_ && std::ranges::all_of(streams_, &Stream::ended)) cluster_.loop().stop();
  }

  // Passes logs on until all streams have ended or it is time to look at the job again.
  void serve() {
    serving_ = true;
    cluster_.sleep(poll_interval);
    serving_ = false;
    streams_.remove_if([](const Stream& stream) { return stream.ended; });
  }

  bool conclude(const std::vector<Container>& containers) const {
    if (!opened_.empty()) return !failed_;
    if (containers.empty()) throw std::runtime_error(fmt::format("job {} has no pods", job_.name));
    const Container& first = containers.front();
    throw std::runtime_error(
        fmt::format("pod {} has not started{}{}", first.pod, first.waiting_for.empty() ? "" : ": ", first.waiting_for));
  }

  Cluster& cluster_;
  const LogsOptions& options_;
  const Console& console_;
  const model::Job job_;
  std::list<Stream> streams_;
  std::set<Identity> opened_;
  bool serving_ = false;  // else the loop runs for a request, and must not be stopped
  bool failed_ = false;
  bool warned_of_limit_ = false;
};

}  // namespace

bool print_job_logs(Cluster& cluster, model::Job job, const LogsOptions& options, const Console& console) {
  JobLogs logs(cluster, options, console, std::move(job));
  return options.follow ? logs.follow() : logs.print();
}

}  // namespace jobflow::cli
