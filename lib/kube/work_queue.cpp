#include "kube/work_queue.hpp"

#include <algorithm>
#include <exception>
#include <list>
#include <map>
#include <optional>
#include <unordered_map>
#include <variant>

#include "base/log.hpp"
#include "base/metrics.hpp"

namespace jobflow::kube {
namespace {

using namespace std::chrono_literals;

constexpr Duration first_retry = 50ms;
constexpr Duration slowest_retry = 5min;
constexpr Duration long_turn = 20ms;
constexpr int rest_per_turn = 3;

double seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

// Named and labelled as in controller-runtime, so that existing dashboards work.
struct QueueMetrics {
  std::string name;
  MetricLabels queue{{"name", name}, {"controller", name}};
  MetricLabels controller{{"controller", name}};

  prometheus::Gauge& depth = gauge("workqueue_depth", "Keys that are due.", queue);
  prometheus::Counter& adds = counter("workqueue_adds_total", "Keys that fell due.", queue);
  prometheus::Counter& retries = counter("workqueue_retries_total", "Keys added again after a failure.", queue);
  prometheus::Histogram& waited = histogram("workqueue_queue_duration_seconds", "How long a due key waited.", queue);
  prometheus::Histogram& worked = histogram("workqueue_work_duration_seconds", "How long a key took.", queue);
  prometheus::Histogram& reconcile_time =
      histogram("controller_runtime_reconcile_time_seconds", "How long a reconcile took.", controller);
  prometheus::Counter& errors =
      counter("controller_runtime_reconcile_errors_total", "Reconciles that failed.", controller);
  prometheus::Counter& succeeded = reconciles("success");
  prometheus::Counter& failed = reconciles("error");

  prometheus::Counter& reconciles(const std::string& result) const {
    return counter("controller_runtime_reconcile_total", "Reconciles by result.",
                   {{"controller", name}, {"result", result}});
  }
};

}  // namespace

class WorkQueue::Schedule {
 public:
  Schedule(Loop& loop, const std::string& name, std::function<void(const std::string&)> work)
      : loop_(loop), work_(std::move(work)), metrics_{name} {}
  ~Schedule() { metrics_.depth.Decrement(static_cast<double>(due_.size())); }

  void add(const std::string& key, Duration delay) {
    const Instant now = loop_.now();
    const Instant when = now + std::clamp(delay, Duration::zero(), Instant::max() - now);
    if (const auto known = places_.find(key); known != places_.end()) {
      const auto* delayed = std::get_if<Delayed::iterator>(&known->second);
      if (delayed == nullptr || (*delayed)->first <= when) return;
      delayed_.erase(*delayed);
    }
    if (when > now) {
      places_[key] = delayed_.emplace(when, key);
    } else {
      promote_delayed(now);
      make_due(key, now);
    }
    arm();
  }

 private:
  using Due = std::list<std::pair<Instant, std::string>>;
  using Delayed = std::multimap<Instant, std::string>;

  void make_due(const std::string& key, Instant since) {
    places_[key] = due_.emplace(due_.end(), since, key);
    metrics_.depth.Increment();
    metrics_.adds.Increment();
  }

  void promote_delayed(Instant now) {
    while (!delayed_.empty() && delayed_.begin()->first <= now) {
      make_due(delayed_.begin()->second, delayed_.begin()->first);
      delayed_.erase(delayed_.begin());
    }
  }

  // The two timers stay apart so that a burst of due keys does not set the slow one again and again.
  void arm() {
    if (!due_.empty() && !next_turn_) next_turn_ = loop_.after(Duration::zero(), [this] { take_turn(); });

    const auto earliest = delayed_.empty() ? std::nullopt : std::optional(delayed_.begin()->first);
    if (earliest == alarm_time_) return;
    alarm_time_ = earliest;
    alarm_.reset();
    if (!earliest) return;
    alarm_ = loop_.after(std::max(*earliest - loop_.now(), Duration::zero()), [this] {
      alarm_time_.reset();
      promote_delayed(loop_.now());
      arm();
    });
  }

  void take_turn() {
    next_turn_.reset();
    if (due_.empty()) return;
    const auto [since, key] = std::move(due_.front());
    due_.pop_front();
    places_.erase(key);
    metrics_.depth.Decrement();

    const Instant start = loop_.now();
    if (const auto rest = resting_.find(key); rest != resting_.end() && rest->second > start) {
      return add(key, rest->second - start);
    }
    metrics_.waited.Observe(seconds(start - since));
    work_on(key);
    const Instant end = loop_.now();
    if (end - start > long_turn) {
      std::erase_if(resting_, [&](const auto& rest) { return rest.second <= end; });
      resting_[key] = end + (end - start) * rest_per_turn;
    }
    const double took = seconds(end - start);
    metrics_.worked.Observe(took);
    metrics_.reconcile_time.Observe(took);
    arm();
  }

  void work_on(const std::string& key) {
    try {
      work_(key);
      retry_delays_.erase(key);
      metrics_.succeeded.Increment();
    } catch (const std::exception& error) {
      Duration& delay = retry_delays_[key];
      delay = std::clamp(delay * 2, first_retry, slowest_retry);
      log::error("{} {}: {}; trying again in {:g} s", metrics_.name, key, error.what(), seconds(delay));
      metrics_.failed.Increment();
      metrics_.errors.Increment();
      metrics_.retries.Increment();
      add(key, delay);
    }
  }

  Loop& loop_;
  std::function<void(const std::string&)> work_;
  QueueMetrics metrics_;
  Due due_;
  Delayed delayed_;
  std::unordered_map<std::string, std::variant<Due::iterator, Delayed::iterator>> places_;
  std::unordered_map<std::string, Duration> retry_delays_;
  std::unordered_map<std::string, Instant> resting_;  // until when
  Pending next_turn_;
  Pending alarm_;
  std::optional<Instant> alarm_time_;
};

WorkQueue::WorkQueue(Loop& loop, const std::string& name, std::function<void(const std::string& key)> work)
    : schedule_(std::make_unique<Schedule>(loop, name, std::move(work))) {}

WorkQueue::~WorkQueue() = default;

void WorkQueue::add(const std::string& key, Duration delay) {
  schedule_->add(key, delay);
}

}  // namespace jobflow::kube
