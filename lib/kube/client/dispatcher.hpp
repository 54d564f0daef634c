// Decides when each request leaves: by priority, within limits, and again after a Retry-After.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>

#include "kube/api.hpp"

namespace jobflow::kube {

struct RequestLimits {
  std::size_t max_in_flight = 16;
  double qps = 0;  // 0: no limit
  std::size_t burst = 1;
};

class Dispatcher {
 public:
  using Done = std::function<void(Response)>;
  // Sends the request once. It must call Done within `timeout`, but never before it has itself returned.
  using Attempt = std::function<Pending(std::shared_ptr<const Request>, Duration timeout, Done)>;

  Dispatcher(Loop& loop, RequestLimits limits, Attempt attempt);

  // Keeps the promises of Api::send.
  void send(Request request, Done done);

 private:
  struct Call {
    std::shared_ptr<const Request> request;
    Done done;
    Instant deadline;
    int retries = 0;
    Pending step;
  };
  using Calls = std::list<Call>;

  void fill_slots();
  bool take_token();
  void launch(Calls& from);
  void attempt(Calls::iterator call);
  void conclude(Calls::iterator call, Response response);

  Loop& loop_;
  RequestLimits limits_;
  Attempt attempt_;
  std::array<Calls, static_cast<std::size_t>(Priority::Background) + 1> waiting_;
  Calls in_flight_;
  std::size_t slots_used_ = 0;
  double tokens_;
  Instant refilled_;
  Pending next_token_;
};

}  // namespace jobflow::kube
