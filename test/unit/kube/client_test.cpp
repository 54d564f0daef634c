#include "kube/client/client.hpp"

#include "base/base64.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "net/process.hpp"
#include "support/peers.hpp"

namespace jobflow::kube {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using Catch::Contains;
using Then = test::ScriptedPeer::Then;

constexpr const char* ok = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";
constexpr const char* unauthorized = "HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n";
constexpr const char* stream_start = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n";

struct Wire {
  net::EventLoop loop;
  test::ScriptedPeer peer{loop};
  test::ScratchFolder folder;
  Config config{.server = peer.url()};
  std::optional<Client> client;

  Client& api() { return client ? *client : client.emplace(loop, config); }
  Response call(Request request = {}) { return test::call(loop, api(), std::move(request)); }

  void use_tls() {
    const net::IssuedCertificate issued = test::certificate_for("api.test");
    peer.tls = net::TlsContext::for_server(issued.pair);
    config.trust = {.ca = issued.authority, .server_name = "api.test"};
    config.server = peer.url("https");
  }
  void use_plugin(const std::string& script) {
    config.identity.exec = {.api_version = "v",
                            .command = "sh",
                            .args = {"-c", script},
                            .env = {{"HERE", folder.path()}},
                            .terminal = ExecPlugin::Terminal::Never};
  }
};

TEST_CASE_METHOD(Wire, "requests share a connection, and carry the server's prefix and the credentials") {
  config.server += "/prefix";
  config.identity.token = "secret";
  peer.script = {{ok},
                 {"HTTP/1.1 201 Created\r\nWarning: 299 - \"say \\\"a\\\"\"\r\nWarning: 299 - \"b\"\r\nContent-Length: "
                  "0\r\n\r\n"}};
  CHECK(call().body == "ok");
  CHECK(call({.method = Method::Post, .target = "/x", .body = "{}"}).warnings == std::vector{"say \"a\""s, "b"s});
  CHECK(peer.connections.size() == 1);
  CHECK_THAT(peer.heard.at(1), Catch::StartsWith("POST /prefix/x HTTP/1.1\r\n") &&
                                   Contains("Authorization: Bearer secret\r\n") &&
                                   Catch::EndsWith("Content-Length: 2\r\n\r\n{}"));
}

TEST_CASE_METHOD(Wire, "a connection that the server closed while idle costs a write nothing") {
  peer.script = {{ok}, {ok}};
  call();
  peer.connections.front().reset();
  CHECK(call({.method = Method::Post}).ok());
}

TEST_CASE_METHOD(Wire, "when a used connection breaks, a read is repeated and a write is not") {
  peer.script = {{ok}, {"", Then::HangUp}, {ok}};
  call();
  const Method method = GENERATE(Method::Get, Method::Post);
  CHECK(call({.method = method}).delivery == (method == Method::Get ? Delivery::Answered : Delivery::Unknown));
  CHECK(peer.heard.size() == (method == Method::Get ? 3 : 2));
}

TEST_CASE_METHOD(Wire, "a write whose reply is cut, garbled or missing may have happened") {
  Request request{.method = Method::Post};
  SECTION("cut") {
    peer.script = {{"HTTP/1.1 201 Created\r\nContent-Length: 9\r\n\r\n{", Then::HangUp}};
  }
  SECTION("garbled") {
    peer.script = {{"nonsense\r\n\r\n"}};
  }
  SECTION("missing") {
    request.timeout = 1s;
  }
  const Response response = call(request);
  CHECK(response.uncertain());
  CHECK(response.code == 0);
}

TEST_CASE_METHOD(Wire, "a request that is no longer wanted is not written, after a 429 either") {
  peer.script = {{"HTTP/1.1 429 Too Many Requests\r\nRetry-After: 0\r\nContent-Length: 0\r\n\r\n"}};
  CHECK(call({.method = Method::Post, .still_wanted = [this] { return peer.heard.empty(); }}).delivery ==
        Delivery::NotSent);
  CHECK(peer.heard.size() == 1);
}

TEST_CASE_METHOD(Wire, "a stream delivers what came before it broke") {
  peer.script = {{stream_start, Then::HangUp}};
  std::string story;
  const Pending stream =
      api().stream({.target = "/"}, {[&] { story += "opened "; }, [&](std::string_view chunk) { story += chunk; },
                                     [&](const Response& end) { story += end.ok() ? " ended." : " broke."; }});
  test::run_until(loop, [&] { return story.ends_with('.'); });
  CHECK(story == "opened ab broke.");
}

TEST_CASE_METHOD(Wire, "a stream dropped inside its own callback closes and says no more") {
  peer.script = {{stream_start + "0\r\n\r\n"s}};
  Pending stream;
  stream =
      api().stream({.target = "/"}, {.chunk = [&](std::string_view /*chunk*/) { stream.reset(); },
                                     .ended = [](const Response& /*end*/) { FAIL("called after it was dropped"); }});
  test::run_until(loop, [&] { return !stream && !peer.connections.front(); });
}

TEST_CASE_METHOD(Wire, "nothing is sent to a server whose certificate does not fit") {
  use_tls();
  peer.begin_with_tls = true;
  SECTION("another authority") {
    config.trust.ca = test::certificate_for("api.test").authority;
  }
  SECTION("another name") {
    config.trust.server_name = "other.test";
  }
  SECTION("an address that it does not list") {
    config.trust.server_name.clear();
  }
  const Response response = call();
  CHECK(response.delivery == Delivery::NotSent);
  CHECK_THAT(response.error, Contains("the certificate is not trusted"));
  CHECK(peer.heard.empty());
}

TEST_CASE_METHOD(Wire, "credentials that cannot be used are refused at the start") {
  use_tls();
  SECTION("an authority that is not PEM") {
    config.trust.ca = "x";
  }
  SECTION("another's key") {
    config.identity.key_pair = {test::certificate_for("a").pair.certificate, test::certificate_for("b").pair.key};
  }
  SECTION("a token of two lines") {
    config.identity.token = "a\r\nb";
  }
  CHECK_THROWS_AS(api(), ConfigError);
}

TEST_CASE_METHOD(Wire, "TLS runs through an HTTP or HTTPS proxy, which sees only its own credentials") {
  use_tls();
  peer.begin_with_tls = GENERATE(false, true);
  if (peer.begin_with_tls) config.trust = {.insecure = true};
  config.server = "https://api.test";
  config.identity.token = "secret";
  config.proxy = {peer.begin_with_tls ? "https" : "http", test::loopback, peer.port(), "", "me", "word"};
  peer.script = {{"HTTP/1.1 200 OK\r\n\r\n", Then::StartTls}, {ok}};
  CHECK(call().body == "ok");
  CHECK_THAT(peer.heard.at(0),
             Catch::StartsWith("CONNECT api.test:443 ") && Contains(encode_base64("me:word")) && !Contains("secret"));
}

TEST_CASE_METHOD(Wire, "TLS runs through a SOCKS5 proxy") {
  use_tls();
  config.server = "https://api.test";
  config.proxy = {"socks5", test::loopback, peer.port(), "", "me", "word"};
  peer.script = {{"\5\2"}, {"\1\0"s}, {"\5\0\0\1\0\0\0\0\0\0"s, Then::StartTls}, {ok}};
  CHECK(call().body == "ok");
  CHECK(peer.heard.at(1) == "\1\2me\4word");
  CHECK(peer.heard.at(2) == "\5\1\0\3\10api.test\1\273"s);
}

TEST_CASE_METHOD(Wire, "a proxy's refusal is named, and nothing counts as sent") {
  config.proxy = net::parse_url(peer.url(), "http");
  peer.script = {{"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n"}};
  const Response response = call({.method = Method::Post});
  CHECK(response.delivery == Delivery::NotSent);
  CHECK_THAT(response.error, Contains("407"));
}

TEST_CASE_METHOD(Wire, "a rotated token is picked up after a 401, and a lost file keeps the old one") {
  config.identity = {.token = "old", .token_file = folder.write("token", "new\n")};
  peer.script = {{unauthorized}, {unauthorized}, {ok}};
  CHECK(call().code == 401);
  call();
  std::filesystem::remove(config.identity.token_file);
  call();
  CHECK_THAT(peer.heard.at(1), Contains("Bearer new\r\n"));
  CHECK_THAT(peer.heard.at(2), Contains("Bearer new\r\n"));
}

TEST_CASE_METHOD(Wire, "a plugin runs once for all requests, and again after a 401") {
  use_plugin(R"(echo "$KUBERNETES_EXEC_INFO" >> "$HERE/runs"
                echo "{\"apiVersion\":\"v\",\"status\":{\"token\":\"run$(wc -l < "$HERE/runs")\"}}")");
  peer.script = {{ok}, {ok}, {unauthorized}, {ok}};
  api().send({.target = "/"}, nullptr);
  call();
  test::run_until(loop, [&] { return peer.heard.size() == 2; });
  CHECK(call().code == 401);
  call();
  CHECK_THAT(peer.heard.at(2), Contains("Bearer run1\r\n"));
  CHECK_THAT(peer.heard.at(3), Contains("Bearer run2\r\n"));
  CHECK_THAT(read_file(folder.path() + "/runs"), Contains(R"("kind":"ExecCredential","spec":{"interactive":false})"));
}

TEST_CASE_METHOD(Wire, "an expired plugin certificate is replaced, and its connections with it") {
  use_tls();
  peer.begin_with_tls = true;
  peer.script = {{ok}, {ok}};
  use_plugin(R"(cat "$HERE/credential")");
  for (int round = 0; round < 2; ++round) {
    const net::KeyPair pair = test::certificate_for("me").pair;
    folder.write("credential",
                 fmt::format(R"({{"apiVersion":"v","status":{{"expirationTimestamp":"2001-01-01T00:00:00Z",
        "clientCertificateData":{},"clientKeyData":{}}}}})",
                             quote(pair.certificate), quote(pair.key)));
    CHECK(call().ok());
  }
  CHECK(peer.connections.size() == 2);
}

TEST_CASE_METHOD(Wire, "a plugin that fails or hangs fails the request, and its output is not quoted") {
  const auto [script, cause] =
      GENERATE(table<std::string, std::string>({{"echo secret; exit 3", "exited with status 3"},
                                                {"echo secret", "invalid JSON"},
                                                {R"(echo '{"apiVersion":"v"}')", "neither a token"},
                                                {"exec yes secret", "more than 1 MiB"},
                                                {"exec sleep 600", "timed out waiting for the credential plugin"}}));
  use_plugin(script);
  const Response response = call({.timeout = cause.starts_with("timed out") ? 50ms : 40s});
  CHECK(response.delivery == Delivery::NotSent);
  CHECK_THAT(response.error, Contains(cause) && !Contains("secret"));
}

TEST_CASE_METHOD(Wire, "the time that an awaited plugin takes does not count against the request") {
  use_plugin("sleep 0.2; exit 3");
  config.identity.exec->awaited = true;
  CHECK_THAT(call({.timeout = 50ms}).error, Contains("exited with status 3"));
}

TEST_CASE_METHOD(Wire, "a rotated authority is read again, and a file that is half written is not") {
  use_tls();
  config.certificate_files.authority = folder.write("ca.crt", "");
  const net::IssuedCertificate next = test::certificate_for("api.test");
  peer.tls = net::TlsContext::for_server(next.pair);
  peer.begin_with_tls = true;
  peer.script = {{ok}};
  CHECK_THAT(call().error, Contains("not trusted"));
  CHECK_THAT(call().error, Contains("not trusted"));
  folder.write("ca.crt", next.authority);
  CHECK(call().ok());
}

TEST_CASE_METHOD(Wire, "a plugin that is not installed gives its hint") {
  config.identity.exec = {.command = folder.path() + "/missing", .install_hint = "Install it."};
  CHECK_THAT(call().error, Contains("No such file") && Contains("Install it."));
}

TEST_CASE_METHOD(Wire, "a program that outlasts its time is ended") {
  std::string cause;
  const Pending program =
      net::run_program(loop, {.program = "sleep", .args = {"600"}, .timeout = 10ms},
                       [&](const std::string& /*output*/, const std::string& failure) { cause = failure; });
  test::run_until(loop, [&] { return !cause.empty(); });
  CHECK(cause == "did not finish in time");
}

}  // namespace
}  // namespace jobflow::kube
