// The reply to one list or watch.
#pragma once

#include "simulation/world/network.hpp"

namespace jobflow::simulation {

// Destroying it ends it in silence.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  Stream(Network& network, const Connection& client, kube::Request request, kube::StreamHandler handler);

  // The store has a new event of this kind.
  void notice(Kind kind);
  void close_if_watching(Kind kind);

 private:
  void after(Duration delay, std::function<void()> action);
  Duration lag();
  void open();
  void open_watch();
  void deliver_events(std::size_t until);
  void break_watch();
  void show(const Object& object, bool deleted);
  // False if the handler has dropped the stream.
  bool deliver(std::string_view text);
  void end(const kube::Response& response);

  Network& network_;
  const Connection& client_;
  Dice& dice_;
  const kube::Request request_;
  const Target target_;
  const kube::StreamHandler handler_;
  Agenda agenda_;
  bool ended_ = false;
  bool watching_ = false;
  bool delivering_ = false;
  std::size_t next_event_ = 0;
};

}  // namespace jobflow::simulation
