// Moves bytes through a connected socket, and through any layers of TLS on it. No call waits.
//
// OpenSSL works on the socket itself here, and frees its buffers while it has no data. Asio's TLS stream would keep
// 70 KiB for each connection, and most of ours are watches that are silent.
#pragma once

#include <openssl/bio.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "net/tls/openssl.hpp"

namespace jobflow::net {

class Channel {
 public:
  enum class Role : bool { Server, Client };

  struct Outcome {
    // After NeedsInput or NeedsRoom, make the same call again once the socket is readable or writable.
    enum class State : std::uint8_t { Done, NeedsInput, NeedsRoom, Closed, Failed };

    State state = State::Done;
    std::size_t bytes = 0;
    std::string failure;  // set if Closed or Failed
  };

  // The caller owns the socket.
  explicit Channel(int socket);
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  // Puts TLS on top of the layers so far. Call handshake() next.
  void add_layer(openssl::Owned<SSL> session, Role role);
  Outcome handshake();
  Outcome read(std::span<char> room);
  Outcome write(std::string_view bytes);

  // Whether a layer has taken input from the socket that read() has yet to return.
  bool has_buffered_input() const;

 private:
  static const BIO_METHOD* socket_method();
  long receive(char* room, int size);
  // Turns the result of recv() or send() into what OpenSSL expects of a BIO.
  int note_transfer(BIO* bio, long result, int direction);
  template <class Call>
  Outcome attempt(const Call& call);

  const int socket_;
  BIO* top_;  // owns the layers below it
  // These three tell of the call under way.
  int receives_ = 0;
  int socket_error_ = 0;
  bool peer_closed_ = false;
};

}  // namespace jobflow::net
