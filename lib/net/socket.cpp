#include "net/socket.hpp"

#include <netinet/tcp.h>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>

#include <array>
#include <optional>

#include "base/log.hpp"
#include "net/tls/channel.hpp"
#include "net/url.hpp"

namespace jobflow::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

constexpr std::size_t tls_record_size = std::size_t{16} << 10U;

// A peer that has vanished is given up after 15 + 3 * 5 seconds. Failure to set an option costs only that option.
void tune(tcp::socket& socket) {
  const auto set = [&](int level, int option, int value) {
    ::setsockopt(socket.native_handle(), level, option, &value, sizeof value);
  };
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 15);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 5);
  set(IPPROTO_TCP, TCP_KEEPCNT, 3);
}

std::string describe(const error_code& error) {
  return error ? error.message() : "";
}

}  // namespace

// Asio says when the socket is ready, and the Channel does the rest. Each wait keeps this alive.
class Socket::Stream : public std::enable_shared_from_this<Stream> {
 public:
  explicit Stream(asio::io_context& context) : context_(context), tcp_(context) {}

  void adopt(tcp::socket connected) {
    tcp_ = std::move(connected);
    tune(tcp_);
    channel_ = std::make_unique<Channel>(tcp_.native_handle());
  }

  void close() {
    closed_ = true;
    error_code ignored;
    tcp_.close(ignored);
  }

  void connect(const std::string& host, std::uint16_t port, Done done) {
    error_code not_literal;
    const asio::ip::address address = asio::ip::make_address(host, not_literal);
    if (!not_literal) return connect({{address, port}}, std::move(done));
    resolver_.emplace(context_).async_resolve(host, std::to_string(port), tcp::resolver::numeric_service,
                                              [self = shared_from_this(), done = std::move(done)](
                                                  const error_code& error, const tcp::resolver::results_type& found) {
                                                if (self->closed_) return;
                                                if (error) return done(describe(error));
                                                self->connect({found.begin(), found.end()}, done);
                                              });
  }

  void start_tls(openssl::Owned<SSL> session, Channel::Role role, Done done) {
    channel_->add_layer(std::move(session), role);
    soon([this, done = std::move(done)] { shake_hands(done); });
  }

  void write(std::string bytes, std::size_t sent, Done done) {
    Channel::Outcome outcome;
    for (; sent < bytes.size() && outcome.state == State::Done; sent += outcome.bytes)
      outcome = channel_->write(std::string_view(bytes).substr(sent));
    if (!must_wait(outcome))
      return soon([done = std::move(done), failure = std::move(outcome.failure)] { done(failure); });
    when_ready(outcome.state, [this, bytes = std::move(bytes), sent, done = std::move(done)]() mutable {
      write(std::move(bytes), sent, std::move(done));
    });
  }

  void read(Received received) {
    auto take = [this, received = std::move(received)]() mutable { take_input(std::move(received)); };
    if (channel_->has_buffered_input()) return soon(std::move(take));
    when_ready(State::NeedsInput, std::move(take));
  }

  bool quiet() {
    char byte = 0;
    return !channel_->has_buffered_input() && ::recv(tcp_.native_handle(), &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 &&
           errno == EAGAIN;
  }

 private:
  using State = Channel::Outcome::State;

  static bool must_wait(const Channel::Outcome& outcome) {
    return outcome.state == State::NeedsInput || outcome.state == State::NeedsRoom;
  }

  template <class Action>
  void soon(Action action) {
    asio::post(context_, [self = shared_from_this(), action = std::move(action)]() mutable {
      if (!self->closed_) action();
    });
  }

  // A socket that is ready already counts. So does one that has failed, and the Channel then finds the cause.
  template <class Action>
  void when_ready(State need, Action action) {
    tcp_.async_wait(need == State::NeedsRoom ? tcp::socket::wait_write : tcp::socket::wait_read,
                    [self = shared_from_this(), action = std::move(action)](const error_code& /*error*/) mutable {
                      if (!self->closed_) action();
                    });
  }

  void connect(const std::vector<tcp::endpoint>& endpoints, Done done) {
    asio::async_connect(
        tcp_, endpoints,
        [self = shared_from_this(), done = std::move(done)](const error_code& error, const tcp::endpoint& chosen) {
          if (self->closed_) return;
          // Asio would go on asking the kernel whether this socket is writable, with each wait for input.
          if (!error) self->adopt({self->context_, chosen.protocol(), self->tcp_.release()});
          done(describe(error));
        });
  }

  void shake_hands(const Done& done) {
    const Channel::Outcome outcome = channel_->handshake();
    if (!must_wait(outcome)) return done(outcome.failure);
    when_ready(outcome.state, [this, done] { shake_hands(done); });
  }

  void take_input(Received received) {
    std::array<char, tls_record_size> room;  // NOLINT(*-member-init): only what is read into it is used
    const Channel::Outcome outcome = channel_->read(room);
    // HTTP's own framing tells a whole message from a cut one.
    if (outcome.state == State::Closed) return received({}, "");
    if (!must_wait(outcome)) return received({room.data(), outcome.bytes}, outcome.failure);
    when_ready(outcome.state, [this, received = std::move(received)]() mutable { take_input(std::move(received)); });
  }

  asio::io_context& context_;
  tcp::socket tcp_;
  std::optional<tcp::resolver> resolver_;
  std::unique_ptr<Channel> channel_;  // null until it is connected
  bool closed_ = false;
};

Socket::Socket(EventLoop& loop) : stream_(std::make_shared<Stream>(loop.context())) {}

Socket::~Socket() {
  stream_->close();
}

void Socket::connect(const std::string& host, std::uint16_t port, Done done) {
  stream_->connect(host, port, std::move(done));
}

void Socket::start_tls(const TlsContext& tls, const std::string& peer, Done done) {
  stream_->start_tls(tls.session(peer), Channel::Role::Client, std::move(done));
}

void Socket::accept_tls(const TlsContext& tls, Done done) {
  stream_->start_tls(tls.session({}), Channel::Role::Server, std::move(done));
}

void Socket::write(std::string bytes, Done done) {
  stream_->write(std::move(bytes), 0, std::move(done));
}

void Socket::read(Received received) {
  stream_->read(std::move(received));
}

bool Socket::quiet() const {
  return stream_->quiet();
}

bool is_ip_address(const std::string& text) {
  error_code error;
  asio::ip::make_address(text, error);
  return !error;
}

class Listener::Acceptor : public std::enable_shared_from_this<Acceptor> {
 public:
  Acceptor(EventLoop& loop, std::function<void(std::unique_ptr<Socket>)> accepted)
      : loop_(loop), acceptor_(loop.context()), accepted_(std::move(accepted)) {}

  error_code listen(const std::string& address, std::uint16_t port) {
    close();
    error_code error;
    const tcp::endpoint endpoint(asio::ip::make_address(address, error), port);
    if (!error) acceptor_.open(endpoint.protocol(), error);
    if (!error) acceptor_.set_option(tcp::acceptor::reuse_address(true), error);
    if (!error && endpoint.address().is_v6()) acceptor_.set_option(asio::ip::v6_only(false), error);
    if (!error) acceptor_.bind(endpoint, error);
    if (!error) acceptor_.listen(tcp::acceptor::max_listen_connections, error);
    return error;
  }

  void accept() {
    acceptor_.async_accept([self = shared_from_this()](const error_code& error, tcp::socket peer) {
      if (!self->acceptor_.is_open()) return;
      if (error) return self->pause(error);
      self->hand_over(std::move(peer));
    });
  }

  void close() {
    error_code ignored;
    acceptor_.close(ignored);
    pause_.reset();
  }

  std::uint16_t port() const { return acceptor_.local_endpoint().port(); }

 private:
  void hand_over(tcp::socket peer) {
    accept();
    auto socket = std::make_unique<Socket>(loop_);
    socket->stream_->adopt(std::move(peer));
    accepted_(std::move(socket));
  }

  // With no file descriptors left, accepting again at once would spin.
  void pause(const error_code& error) {
    log::warning("cannot accept a connection: {}", error.message());
    pause_ = loop_.after(std::chrono::seconds(1), [this] { accept(); });
  }

  EventLoop& loop_;
  tcp::acceptor acceptor_;
  std::function<void(std::unique_ptr<Socket>)> accepted_;
  Pending pause_;
};

Listener::Listener(EventLoop& loop, const std::string& address, std::uint16_t port,
                   std::function<void(std::unique_ptr<Socket>)> accepted)
    : acceptor_(std::make_shared<Acceptor>(loop, std::move(accepted))) {
  error_code error = acceptor_->listen(address.empty() ? "::" : address, port);
  // The host may have no IPv6.
  if (error && address.empty()) error = acceptor_->listen("0.0.0.0", port);
  if (error)
    throw std::runtime_error(fmt::format("cannot listen on {}: {}", authority(address, port), error.message()));
  acceptor_->accept();
}

Listener::~Listener() {
  acceptor_->close();
}

std::uint16_t Listener::port() const {
  return acceptor_->port();
}

}  // namespace jobflow::net
