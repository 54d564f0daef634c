#include "net/tls/channel.hpp"

#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "support/peers.hpp"

namespace jobflow::net {
namespace {

using Progress = Channel::Outcome::State;

// The two ends of one connection, which a test moves by hand.
struct Ends {
  Ends() {
    REQUIRE(::socketpair(AF_UNIX, SOCK_STREAM, 0, sockets.data()) == 0);
    client.emplace(sockets[0]);
    server.emplace(sockets[1]);
  }
  ~Ends() {
    for (const int socket : sockets) ::close(socket);
  }
  Ends(const Ends&) = delete;
  Ends& operator=(const Ends&) = delete;

  // Leaves the server's side of the handshake one step short of its end.
  void begin_layer() {
    const IssuedCertificate issued = test::certificate_for("peer.test");
    openssl::Owned<SSL> session = TlsContext::for_client({.ca = issued.authority}, {}).session("peer.test");
    client_session = session.get();
    client->add_layer(std::move(session), Channel::Role::Client);
    session = TlsContext::for_server(issued.pair).session({});
    server_session = session.get();
    server->add_layer(std::move(session), Channel::Role::Server);
    REQUIRE(client->handshake().state == Progress::NeedsInput);
    REQUIRE(server->handshake().state == Progress::NeedsInput);
    REQUIRE(client->handshake().state == Progress::Done);
  }
  void add_layers(int count) {
    for (; count > 0; --count) {
      begin_layer();
      REQUIRE(server->handshake().state == Progress::Done);
    }
  }
  std::string read_at_server() {
    std::array<char, 4096> room{};
    last_read = server->read(room);
    return {room.data(), last_read.bytes};
  }
  // What a reader goes by, who does not read until there is cause to.
  bool server_has_input() const {
    char byte = 0;
    return server->has_buffered_input() || ::recv(sockets[1], &byte, 1, MSG_PEEK | MSG_DONTWAIT) > 0;
  }

  std::array<int, 2> sockets{};
  std::optional<Channel> client;
  std::optional<Channel> server;
  SSL* client_session = nullptr;
  SSL* server_session = nullptr;
  Channel::Outcome last_read;
};

TEST_CASE_METHOD(Ends, "more than the socket holds arrives whole, through any layers, and none of it is hidden") {
  add_layers(GENERATE(0, 1, 2));
  std::string sent;
  while (sent.size() < 2'000'000) sent += std::to_string(sent.size());
  std::string received;
  std::size_t waits = 0;
  for (std::string_view rest = sent; !rest.empty();) {
    const Channel::Outcome outcome = client->write(rest);
    REQUIRE(outcome.failure.empty());
    rest.remove_prefix(outcome.bytes);
    if (outcome.state == Progress::Done && !rest.empty()) continue;
    ++waits;
    while (server_has_input() && (received += read_at_server(), last_read.state == Progress::Done)) {
    }
  }
  CHECK(waits > 1);
  CHECK((received == sent));
}

TEST_CASE_METHOD(Ends, "a request that comes with the end of the handshake is not hidden") {
  begin_layer();
  client->write("early");
  REQUIRE(server->handshake().state == Progress::Done);
  CHECK(server_has_input());
  CHECK(read_at_server() == "early");
}

TEST_CASE_METHOD(Ends, "a write to a peer that has gone fails without a signal, and its last words can be read") {
  add_layers(GENERATE(0, 1, 2));
  client->write("refused");
  ::shutdown(sockets[0], SHUT_RDWR);
  CHECK(server->write("more").failure == "Broken pipe");
  CHECK(read_at_server() == "refused");
  CHECK(read_at_server().empty());
  CHECK(last_read.state == Progress::Closed);
}

TEST_CASE_METHOD(Ends, "a peer that speaks no TLS is named as such, though it has gone") {
  server->add_layer(TlsContext::for_server(test::certificate_for("peer.test").pair).session({}), Channel::Role::Server);
  client->write(std::string("\x16\x03\x01\x00\x05\x01\x00\x00\x01x", 10));
  ::shutdown(sockets[0], SHUT_RD);
  CHECK_THAT(server->handshake().failure, Catch::StartsWith("TLS: "));
}

TEST_CASE_METHOD(Ends, "a read gives way while the peer sends only key updates") {
  add_layers(1);
  SSL_set_read_ahead(server_session, 0);  // so that a few records take many reads of the socket
  for (int count = 0; count < 12; ++count) {
    SSL_key_update(client_session, SSL_KEY_UPDATE_NOT_REQUESTED);
    REQUIRE(client->handshake().state == Progress::Done);
  }
  client->write("at last");
  CHECK(read_at_server().empty());
  CHECK(last_read.state == Progress::NeedsInput);
  CHECK(read_at_server() == "at last");
}

}  // namespace
}  // namespace jobflow::net
