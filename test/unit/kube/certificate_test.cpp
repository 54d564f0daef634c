#include "net/tls/certificate.hpp"

#include <catch2/catch.hpp>

#include "base/base64.hpp"
#include "kube/certificate_keeper.hpp"
#include "net/tls/certificate_folder.hpp"
#include "unit/kube/fakes.hpp"

namespace jobflow::kube {
namespace {

using namespace std::chrono_literals;

constexpr const char* host = "hook.n.svc";
constexpr const char* secret_path = "/api/v1/namespaces/n/secrets/cert";
constexpr const char* configuration_path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/all";

struct Replica {
  Replica(Api& api, Loop& loop)
      : keeper(api, loop, {"n", "cert", "hook", "all"}, [this](const net::KeyPair& pair) { serving = pair; }) {}
  net::KeyPair serving;
  CertificateKeeper keeper;
};

struct Replicas {
  explicit Replicas(std::uint64_t seed = 0) : loop(seed) { reset_configuration(); }

  test::VirtualLoop loop;
  test::ObjectStore store{loop};
  Replica one{store, loop};
  Replica two{store, loop};

  void reset_configuration() {
    store.put(configuration_path, R"({"webhooks":[{"name":"a","clientConfig":{}},{"name":"b","clientConfig":{}}]})");
  }
  std::string bundle(std::size_t webhook) {
    const json::Document configuration = json::parse(store.objects.at(configuration_path));
    const json::Value& field =
        json::at(json::items(json::at(configuration, "webhooks"))[webhook], "clientConfig", "caBundle");
    return decode_base64(json::text(field)).value();
  }
  bool trusted() {
    return net::inspect_certificate(one.serving, host, bundle(0)) &&
           net::inspect_certificate(two.serving, host, bundle(1));
  }
  // Looks after every change to what is served or trusted.
  bool stays_trusted_for(Duration duration) {
    std::tuple<int, net::KeyPair, net::KeyPair> checked;
    for (const Instant end = loop.now() + duration; loop.now() < end; loop.run_next()) {
      const std::tuple state(store.writes, one.serving, two.serving);
      if (std::exchange(checked, state) != state && !trusted()) return false;
    }
    return true;
  }
};

TEST_CASE("replicas that start together settle on one trusted certificate, and then write nothing") {
  Replicas replicas(GENERATE(range(0, 5)));
  CHECK_FALSE(replicas.one.keeper.ready());
  replicas.loop.advance(5s);
  CHECK(replicas.one.serving == replicas.two.serving);
  CHECK(replicas.trusted());
  CHECK((replicas.one.keeper.ready() && replicas.two.keeper.ready()));
  const int writes = replicas.store.writes;
  replicas.loop.advance(1min);
  replicas.loop.freeze_for(1h);
  replicas.loop.advance(1min);
  CHECK(replicas.store.writes == writes);
}

TEST_CASE_METHOD(Replicas, "a certificate is renewed before it expires, and is trusted all along") {
  loop.advance(5s);
  for (int renewal = 0; renewal < 2; ++renewal) {
    const net::KeyPair old = one.serving;
    loop.freeze_for(net::certificate_lifetime - net::certificate_renewal_margin);
    CHECK(stays_trusted_for(1min));
    CHECK(one.serving == old);
    loop.freeze_for(net::certificate_settling_time);
    CHECK(stays_trusted_for(1min));
    CHECK(one.serving != old);
    CHECK(one.serving == two.serving);
    CHECK(net::split_bundle(bundle(0)).size() == 2);
  }
}

TEST_CASE_METHOD(Replicas, "a deleted or spoiled Secret is replaced without a gap, and its authority is then dropped") {
  loop.advance(5s);
  const net::KeyPair old = one.serving;
  SECTION("deleted") {
    store.objects.erase(secret_path);
  }
  SECTION("spoiled") {
    store.put(secret_path, R"({"data":{"tls.crt":"eA=="}})");
  }
  CHECK(stays_trusted_for(1min));
  loop.freeze_for(net::certificate_settling_time);
  CHECK(stays_trusted_for(1min));
  CHECK_FALSE(net::inspect_certificate(old, host, bundle(0)));
}

TEST_CASE_METHOD(Replicas, "a caBundle that is reset, or whose configuration comes late, is set") {
  store.objects.erase(configuration_path);
  loop.advance(1min);
  CHECK(one.keeper.ready());
  for (int round = 0; round < 2; ++round) {
    reset_configuration();
    loop.advance(11s);
    CHECK(trusted());
  }
}

TEST_CASE("a certificate counts only for its own host, key and authority") {
  const auto ours = net::issue_certificate(host, {}, 1h);
  const auto other = net::issue_certificate(host, {}, 1h);
  CHECK(net::inspect_certificate(ours.pair, host, other.authority + ours.authority).value().authority ==
        ours.authority);
  CHECK_FALSE(net::inspect_certificate(ours.pair, "other.n.svc", ours.authority));
  CHECK_FALSE(net::inspect_certificate(ours.pair, host, other.authority));
  CHECK_FALSE(net::inspect_certificate({ours.pair.certificate, other.pair.key}, host, ours.authority));
}

TEST_CASE("a folder's certificate is reloaded when it changes, but not while it is half written") {
  test::VirtualLoop loop;
  const test::ScratchFolder folder;
  std::string used;
  const auto use = [&](const net::KeyPair& pair) {
    if (pair.certificate != pair.key) throw std::runtime_error("mismatch");
    used += pair.key;
  };
  CHECK_THROWS_WITH(net::CertificateFolder(loop, folder.path(), use), Catch::Contains("tls.crt"));
  folder.write("tls.crt", "1");
  folder.write("tls.key", "1");
  const net::CertificateFolder follower(loop, folder.path(), use);
  folder.write("tls.crt", "2");
  loop.advance(1min);
  CHECK(used == "1");
  folder.write("tls.key", "2");
  loop.advance(1min);
  CHECK(used == "12");
}

}  // namespace
}  // namespace jobflow::kube
