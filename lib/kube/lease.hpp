// Leader election on a Lease, compatible with client-go's.
#pragma once

#include <prometheus/gauge.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "kube/api.hpp"

namespace jobflow::kube {

struct LeaseOptions {
  std::string ns;
  std::string name;
  std::string identity;  // unique to the process
  std::chrono::seconds duration{15};
  Duration renew_deadline = std::chrono::seconds(10);
  Duration retry_period = std::chrono::seconds(2);
};

// Each callback is called at most once, and may destroy the elector.
struct LeaderHandler {
  std::function<void()> started;
  // The lead is lost and the elector has stopped for good, so the process must stop working and exit.
  std::function<void()> lost;
};

// An elector starts to compete for the Lease as soon as it is constructed.
class LeaderElector {
 public:
  LeaderElector(Api& api, Loop& loop, LeaseOptions options, LeaderHandler handler);
  ~LeaderElector();
  LeaderElector(const LeaderElector&) = delete;
  LeaderElector& operator=(const LeaderElector&) = delete;

  // True until `renew_deadline` has passed since the last successful renewal was sent. It reads the clock, so a process
  // that was frozen sees false before any timer runs. Ask it before every write.
  bool leading() const;

  // Call this once work has stopped. It frees the Lease if that is still ours. `done` is called within three seconds,
  // whatever the server does, and `lost` is no longer called.
  void release(std::function<void()> done);

 private:
  struct Record;

  void campaign();
  void read();
  void consider(const Record& record);
  void claim(const Record& record);
  void renewed(Instant sent);
  void try_again(const std::string& failure = {});
  void lose(const std::string& cause);
  void stop();
  void hand_back(int tries);
  void finish_release();
  void send(Method method, std::string body, std::function<void(const Response&)> done);

  Api& api_;
  Loop& loop_;
  LeaseOptions options_;
  LeaderHandler handler_;
  prometheus::Gauge& status_;

  bool claimed_ = false;               // a write that names us may have reached the server
  std::optional<Instant> lead_until_;  // set from `started` until the elector stops
  std::string own_lease_ = "{}";       // the Lease as the last renewal left it, so that the next needs no read
  std::uint64_t seen_spec_ = 0;
  Instant seen_since_;
  Instant round_began_;
  std::string last_logged_;
  std::function<void()> released_;
  Pending request_;
  Pending next_round_;
  Pending deadline_;
};

}  // namespace jobflow::kube
