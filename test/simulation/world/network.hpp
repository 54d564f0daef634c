// Carries requests between operator processes and the server, slowly and unreliably.
#pragma once

#include <array>
#include <functional>
#include <list>
#include <memory>

#include "kube/api.hpp"
#include "kube/client/dispatcher.hpp"
#include "simulation/world/server.hpp"

namespace jobflow::simulation {

struct Weather {
  int request_faults = 0;  // in percent
  int watch_faults = 0;    // in percent, for each delivery
  Duration latency = 5ms;
  std::array<Duration, resources.size()> lag{};  // the longest, for the watch of each kind
};

// Told of all that passes between the operator and the server.
class Witness {
 public:
  // Given the server's reply when a request arrives. It is late if its sender had died, been deposed or given it up by
  // then.
  using Arrival = std::function<void(const kube::Response&, bool late)>;

  virtual ~Witness() = default;
  // To a leading operator, by a list or a watch.
  virtual void shown(const Object& object, bool deleted) = 0;
  // By the reply to a request that was made at `asked`.
  virtual void read(const Object& object, Instant asked) = 0;
  // Must not throw, since it runs inside the operator. The result may be empty.
  virtual Arrival requested(const kube::Request& request, const Target& target) = 0;
};

class Stream;

// Outlives the processes, and so does a request that has left one.
struct Network {
  Network(Stage& on_stage, Store& of_store, Server& to_server, Witness& with_witness);
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  // Ends every watch of this kind, as a change to its CRD does.
  void close_watches(Kind kind);

  Stage& stage;
  Store& store;
  Server& server;
  Witness& witness;
  Weather weather;
  double low_qps = 10;     // the rate limit that some processes are given
  std::size_t writes = 0;  // that any process has asked for
  Agenda in_flight{stage.loop};
  std::list<std::weak_ptr<Stream>> streams;
};

// One process's client, with the real dispatcher.
class Connection : public kube::Api {
 public:
  explicit Connection(Network& network);

  void send(kube::Request request, std::function<void(kube::Response)> done) override;
  Pending stream(kube::Request request, kube::StreamHandler handler) override;

  bool leading = false;  // what a standby is shown binds nobody

 private:
  Pending attempt(const kube::Request& request, kube::Dispatcher::Done done);

  Network& network_;
  std::shared_ptr<Agenda> agenda_ = std::make_shared<Agenda>(network_.stage.loop);
  kube::Dispatcher dispatcher_;
};

}  // namespace jobflow::simulation
