#include "net/socket.hpp"

#include <netinet/tcp.h>
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>

#include <array>
#include <optional>

#include "base/log.hpp"
#include "net/url.hpp"

namespace jobflow::net {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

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

// Each operation keeps this alive until Asio has finished with its buffers.
class Socket::Stream : public std::enable_shared_from_this<Stream> {
 public:
  explicit Stream(asio::io_context& context) : tcp_(context) {}

  tcp::socket& lowest_layer() { return tcp_; }

  void close() {
    closed_ = true;
    error_code ignored;
    tcp_.close(ignored);
  }

  void connect(const std::string& host, std::uint16_t port, Done done) {
    error_code not_literal;
    const asio::ip::address address = asio::ip::make_address(host, not_literal);
    if (!not_literal) return connect({{address, port}}, std::move(done));
    resolver_.emplace(tcp_.get_executor())
        .async_resolve(host, std::to_string(port), tcp::resolver::numeric_service,
                       [self = shared_from_this(), done = std::move(done)](const error_code& error,
                                                                           const tcp::resolver::results_type& found) {
                         if (self->closed_) return;
                         if (error) return done(describe(error));
                         self->connect({found.begin(), found.end()}, done);
                       });
  }

  void handshake(openssl::Owned<SSL> owned, asio::ssl::stream_base::handshake_type role, Done done) {
    SSL* session = owned.release();
    auto finish = [self = shared_from_this(), session, done = std::move(done)](const error_code& error) {
      if (self->closed_) return;
      const long verdict = SSL_get_verify_result(session);
      const bool distrusted = error && verdict != X509_V_OK && SSL_get_verify_mode(session) != SSL_VERIFY_NONE;
      done(distrusted ? std::string("the certificate is not trusted: ") + X509_verify_cert_error_string(verdict)
                      : describe(error));
    };
    if (tls_) {
      tunnelled_tls_.emplace(*tls_, session).async_handshake(role, std::move(finish));
    } else {
      tls_.emplace(tcp_, session).async_handshake(role, std::move(finish));
    }
  }

  void write(std::string bytes, Done done) {
    outgoing_ = std::move(bytes);
    auto finish = [self = shared_from_this(), done = std::move(done)](const error_code& error, std::size_t /*size*/) {
      std::string().swap(self->outgoing_);
      if (!self->closed_) done(describe(error));
    };
    with_top_layer([&](auto& layer) { asio::async_write(layer, asio::buffer(outgoing_), std::move(finish)); });
  }

  void read(Received received) {
    auto finish = [self = shared_from_this(), received = std::move(received)](const error_code& error,
                                                                              std::size_t size) {
      if (self->closed_) return;
      // HTTP's own framing tells a whole message from a cut one.
      const bool peer_closed = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
      received({self->incoming_.data(), size}, peer_closed ? "" : describe(error));
    };
    with_top_layer([&](auto& layer) { layer.async_read_some(asio::buffer(incoming_), std::move(finish)); });
  }

 private:
  using Tls = asio::ssl::stream<tcp::socket&>;

  template <class Action>
  void with_top_layer(const Action& action) {
    if (tunnelled_tls_) return action(*tunnelled_tls_);
    if (tls_) return action(*tls_);
    action(tcp_);
  }

  void connect(const std::vector<tcp::endpoint>& endpoints, Done done) {
    asio::async_connect(
        tcp_, endpoints,
        [self = shared_from_this(), done = std::move(done)](const error_code& error, const tcp::endpoint& /*chosen*/) {
          if (self->closed_) return;
          if (!error) tune(self->tcp_);
          done(describe(error));
        });
  }

  tcp::socket tcp_;
  std::optional<tcp::resolver> resolver_;
  std::optional<Tls> tls_;
  std::optional<asio::ssl::stream<Tls&>> tunnelled_tls_;
  std::string outgoing_;
  std::array<char, std::size_t{16} << 10U> incoming_{};  // one TLS record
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
  stream_->handshake(tls.session(peer), asio::ssl::stream_base::client, std::move(done));
}

void Socket::accept_tls(const TlsContext& tls, Done done) {
  stream_->handshake(tls.session({}), asio::ssl::stream_base::server, std::move(done));
}

void Socket::write(std::string bytes, Done done) {
  stream_->write(std::move(bytes), std::move(done));
}

void Socket::read(Received received) {
  stream_->read(std::move(received));
}

bool Socket::quiet() const {
  char byte = 0;
  return ::recv(stream_->lowest_layer().native_handle(), &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN;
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
    tune(peer);
    auto socket = std::make_unique<Socket>(loop_);
    socket->stream_->lowest_layer() = std::move(peer);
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
