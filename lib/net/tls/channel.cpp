#include "net/tls/channel.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <system_error>

namespace jobflow::net {
namespace {

using State = Channel::Outcome::State;

// Null for the socket itself.
SSL* session_in(BIO* layer) {
  SSL* session = nullptr;
  BIO_get_ssl(layer, &session);
  return session;
}

int capped(std::size_t size) {
  return static_cast<int>(std::min<std::size_t>(size, INT_MAX));
}

}  // namespace

// OpenSSL's own socket BIO would raise SIGPIPE.
const BIO_METHOD* Channel::socket_method() {
  static const BIO_METHOD* const method = [] {
    BIO_METHOD* made = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "socket");
    openssl::require(made != nullptr, "cannot set up connections");
    BIO_meth_set_read(made, [](BIO* bio, char* room, int size) {
      auto& channel = *static_cast<Channel*>(BIO_get_data(bio));
      return channel.note_transfer(bio, channel.receive(room, size), BIO_FLAGS_READ);
    });
    BIO_meth_set_write(made, [](BIO* bio, const char* bytes, int size) {
      auto& channel = *static_cast<Channel*>(BIO_get_data(bio));
      return channel.note_transfer(bio, ::send(channel.socket_, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL),
                                   BIO_FLAGS_WRITE);
    });
    BIO_meth_set_ctrl(made, [](BIO* /*bio*/, int command, long /*number*/, void* /*pointer*/) {
      return command == BIO_CTRL_FLUSH ? 1L : 0L;
    });
    return made;
  }();
  return method;
}

// OpenSSL reads on until it has data for its caller, so a peer that sends only key updates could hold the event loop.
long Channel::receive(char* room, int size) {
  constexpr int max_receives = 16;
  if (++receives_ <= max_receives) return ::recv(socket_, room, size, MSG_DONTWAIT);
  errno = EAGAIN;
  return -1;
}

int Channel::note_transfer(BIO* bio, long result, int direction) {
  const int error = result < 0 ? errno : 0;
  BIO_clear_retry_flags(bio);
  if (error == EAGAIN) {
    BIO_set_flags(bio, direction | BIO_FLAGS_SHOULD_RETRY);
  } else {
    socket_error_ = error;
    peer_closed_ = result == 0;
  }
  return static_cast<int>(result);
}

Channel::Channel(int socket) : socket_(socket), top_(BIO_new(socket_method())) {
  openssl::require(top_ != nullptr, "cannot set up a connection");
  BIO_set_data(top_, this);
  BIO_set_init(top_, 1);
}

Channel::~Channel() {
  BIO_free_all(top_);
  ERR_clear_error();
}

void Channel::add_layer(openssl::Owned<SSL> session, Role role) {
  BIO* layer = BIO_new(BIO_f_ssl());
  openssl::require(layer != nullptr, "cannot begin a TLS session");
  // Freeing the layer must not write, since the socket is closed by then.
  SSL_set_quiet_shutdown(session.get(), 1);
  BIO_set_ssl(layer, session.release(), BIO_CLOSE);
  BIO_set_ssl_mode(layer, role == Role::Client ? 1 : 0);
  top_ = BIO_push(layer, top_);
}

template <class Call>
Channel::Outcome Channel::attempt(const Call& call) {
  // An old error would pass for this call's. Looking costs far less than clearing.
  if (ERR_peek_error() != 0) ERR_clear_error();
  socket_error_ = receives_ = 0;
  peer_closed_ = false;
  if (const long result = call(); result > 0) return {.bytes = static_cast<std::size_t>(result)};
  if (BIO_should_retry(top_) != 0) return {BIO_should_write(top_) != 0 ? State::NeedsRoom : State::NeedsInput};

  const unsigned long tls_error = ERR_peek_error();
  const char* reason = ERR_reason_error_string(tls_error);
  ERR_clear_error();
  // After an error of TLS, the socket may also refuse our alert.
  if (socket_error_ != 0 && ERR_GET_LIB(tls_error) != ERR_LIB_SSL)
    return {.state = State::Failed, .failure = std::system_category().message(socket_error_)};
  if (peer_closed_ || tls_error == 0) return {.state = State::Closed, .failure = "the peer closed the connection"};
  return {.state = State::Failed, .failure = std::string("TLS: ") + (reason != nullptr ? reason : "unknown error")};
}

Channel::Outcome Channel::handshake() {
  Outcome outcome = attempt([this] { return BIO_do_handshake(top_); });
  SSL* session = session_in(top_);
  // This saves a read of the socket for each record. In a handshake, OpenSSL 3.2 would hide what it has read ahead.
  if (outcome.state == State::Done) SSL_set_read_ahead(session, 1);
  const long verdict = SSL_get_verify_result(session);
  if (!outcome.failure.empty() && verdict != X509_V_OK && SSL_get_verify_mode(session) != SSL_VERIFY_NONE)
    outcome.failure = std::string("the certificate is not trusted: ") + X509_verify_cert_error_string(verdict);
  return outcome;
}

Channel::Outcome Channel::read(std::span<char> room) {
  return attempt([&] { return BIO_read(top_, room.data(), capped(room.size())); });
}

Channel::Outcome Channel::write(std::string_view bytes) {
  return attempt([&] { return BIO_write(top_, bytes.data(), capped(bytes.size())); });
}

bool Channel::has_buffered_input() const {
  for (BIO* layer = top_; BIO_next(layer) != nullptr; layer = BIO_next(layer)) {
    if (SSL_has_pending(session_in(layer)) != 0) return true;
  }
  return false;
}

}  // namespace jobflow::net
