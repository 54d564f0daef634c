#include "cli/pods/log_printer.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <list>
#include <set>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "cli/pods/log_lines.hpp"

namespace jobflow::cli {
namespace {

constexpr auto poll_interval = std::chrono::seconds(1);
constexpr std::size_t most_streams = 64;

class LogPrinter {
 public:
  LogPrinter(Cluster& cluster, const LogsOptions& options, const Console& console)
      : cluster_(cluster), options_(options), console_(console) {}

  // One container after another.
  bool print(const LogSource& source) {
    look_at(source);
    for (const Pod& pod : pods_) {
      for (const Container& container : pod.containers) {
        if (container.has_log) open(pod, container, options_.step.empty() || containers_ > 1);
        while (!streams_.empty()) serve();
      }
    }
    print_saved(source);
    return conclude(source);
  }

  // All containers at once, and new ones as they start, until no more will.
  bool follow(const std::function<LogSource()>& look) {
    for (bool first = true;; first = false) {
      const LogSource source = look();  // before the pods are listed, so that none is missed
      look_at(source);
      if (first) print_saved(source);
      for (const Pod& pod : pods_) {
        for (const Container& container : pod.containers) {
          if (container.has_log && !opened_.contains(identity_of(pod, container)) && has_room())
            open(pod, container, source.several || containers_ > 1);
        }
      }
      if (source.ended && streams_.empty()) return conclude(source);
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

  static Identity identity_of(const Pod& pod, const Container& container) {
    return {pod.uid, container.name, container.restarts};
  }

  // The helper's other containers are shown only by what they print, and that always says where it is from.
  bool is_wanted(const Container& container) const { return !container.is_helper || !options_.container.empty(); }

  bool has_room() {
    if (streams_.size() >= most_streams && !std::exchange(warned_of_limit_, true))
      console_.warn(fmt::format("following {} containers at a time; the others come as these end", most_streams));
    return streams_.size() < most_streams;
  }

  void look_at(const LogSource& source) {
    pods_ = list_pods(cluster_, source.jobs);
    containers_ = 0;
    for (Pod& pod : pods_) {
      std::erase_if(pod.containers, [&](const Container& each) {
        return !options_.container.empty() && each.name != options_.container;
      });
      containers_ += std::ranges::count_if(pod.containers, [&](const Container& each) { return is_wanted(each); });
    }
    const bool another_pod_may_bring_it = options_.follow && source.several && !source.ended;
    if (!pods_.empty() && containers_ == 0 && !another_pod_may_bring_it)
      throw std::runtime_error(fmt::format("no pod of {} has a container \"{}\"", source.title, options_.container));
  }

  // Where no pod is left or still to come, the caller hears NoPods and turns to the whole history.
  void print_saved(const LogSource& source) {
    const bool has_no_pods = pods_.empty() && (source.ended || !options_.follow);
    if (source.print_saved && !has_no_pods && source.print_saved(pods_)) has_printed_ = true;
  }

  void open(const Pod& pod, const Container& container, bool prefixed) {
    constexpr std::array colours = {Colour::Cyan, Colour::Green, Colour::Yellow, Colour::Magenta, Colour::Blue};
    const std::string source =
        fmt::format("{}{}/{}", options_.step.empty() ? pod.step + " " : "", pod.name, container.name);
    const Colour colour = colours.at(shown_ % colours.size());
    shown_ += static_cast<std::size_t>(is_wanted(container));
    opened_.insert(identity_of(pod, container));
    std::string prefix =
        prefixed || !is_wanted(container) ? console_.style().paint(colour, fmt::format("[{}]", source)) + ' ' : "";
    Stream& stream =
        streams_.emplace_back(Stream{LogLines(std::move(prefix), console_.is_terminal(), options_.timestamps)});

    kube::Request request = log_request(cluster_, pod, container.name);
    if (options_.follow) request.target = kube::with_query(request.target, "follow", "true");
    if (options_.timestamps) request.target = kube::with_query(request.target, "timestamps", "true");
    if (options_.tail >= 0)
      request.target =
          kube::with_query(request.target, "tailLines",
                           std::to_string(static_cast<std::size_t>(options_.tail) + container.report_lines));
    stream.request = cluster_.api().stream(
        std::move(request),
        {.chunk =
             [this, &stream](std::string_view piece) {
               has_printed_ = true;
               console_.print(stream.lines.feed(piece));
             },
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

  // Passes logs on until all streams have ended or it is time to look at the jobs again.
  void serve() {
    serving_ = true;
    cluster_.sleep(poll_interval);
    serving_ = false;
    streams_.remove_if([](const Stream& stream) { return stream.ended; });
  }

  bool conclude(const LogSource& source) const {
    if (shown_ > 0 || has_printed_ || failed_) return !failed_;
    const auto pod = std::ranges::find_if(pods_, [](const Pod& each) { return !each.containers.empty(); });
    if (pod == pods_.end()) throw NoPods(fmt::format("{} has no pods", source.title));
    const auto waiting = std::ranges::find(pod->containers, false, &Container::has_log);
    const std::string state = waiting == pod->containers.end() ? "" : waiting->state;
    throw std::runtime_error(fmt::format("pod {} has not started{}{}", pod->name, state.empty() ? "" : ": ", state));
  }

  Cluster& cluster_;
  const LogsOptions& options_;
  const Console& console_;
  std::vector<Pod> pods_;
  std::size_t containers_ = 0;  // of those, that are wanted
  std::list<Stream> streams_;
  std::set<Identity> opened_;
  std::size_t shown_ = 0;  // of those, that are wanted
  bool has_printed_ = false;
  bool serving_ = false;  // else the loop runs for a request, and must not be stopped
  bool failed_ = false;
  bool warned_of_limit_ = false;
};

}  // namespace

bool print_logs(Cluster& cluster, const std::function<LogSource()>& look, const LogsOptions& options,
                const Console& console) {
  LogPrinter printer(cluster, options, console);
  return options.follow ? printer.follow(look) : printer.print(look());
}

}  // namespace jobflow::cli
