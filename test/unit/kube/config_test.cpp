#include "kube/client/config.hpp"

#include <catch2/catch.hpp>

#include "net/proxy.hpp"
#include "unit/kube/fakes.hpp"

namespace jobflow::kube {
namespace {

using Catch::Contains;

// A machine with no Kubernetes settings but those that the test gives it.
class Machine {
 public:
  Machine() {
    for (const char* name :
         {"HOME", "KUBECONFIG", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT", "POD_NAMESPACE", "HTTPS_PROXY",
          "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"}) {
      const char* value = std::getenv(name);
      saved_[name] = value != nullptr ? std::optional<std::string>(value) : std::nullopt;
      unsetenv(name);
    }
    set("HOME", folder.path());
  }
  ~Machine() {
    for (const auto& [name, value] : saved_) {
      unsetenv(name.c_str());
      if (value) set(name.c_str(), *value);
    }
  }

  static void set(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }
  static std::string kubeconfig(std::string_view cluster, std::string_view user = "") {
    return fmt::format(
        "current-context: x\ncontexts: [{{name: x, context: {{cluster: c, user: u}}}}]\n"
        "clusters: [{{name: c, cluster: {{{}}}}}]\nusers: [{{name: u, user: {{{}}}}}]\n",
        cluster, user);
  }
  Config load(std::string_view cluster, std::string_view user = "") const {
    return load_config({.kubeconfig = folder.write("config", kubeconfig(cluster, user))});
  }
  Config find(const std::string& context = "") const {
    return load_config({.context = context, .service_account_folder = folder.path() + "/account"});
  }

  Config find_as_kubectl() const {
    return load_config({.service_account_folder = folder.path() + "/account", .as_kubectl = true});
  }

  test::ScratchFolder folder;

 private:
  std::map<std::string, std::optional<std::string>> saved_;
};

constexpr std::string_view server = "server: 'https://api.test'";

TEST_CASE_METHOD(Machine, "the flag beats KUBECONFIG, which beats the pod's account, which beats the home folder") {
  CHECK_THROWS_WITH(find(), Contains("no cluster is configured"));
  folder.write(".kube/config", kubeconfig("server: 'https://home.test'"));
  CHECK(find().server == "https://home.test:443");

  set("KUBERNETES_SERVICE_HOST", "fd00::1");
  set("KUBERNETES_SERVICE_PORT", "6443");
  folder.write("account/token", "secret\n");
  folder.write("account/namespace", "system");
  folder.write("account/ca.crt", "ca");
  const Config pod = find();
  CHECK(pod.server == "https://[fd00::1]:6443");
  CHECK(pod.ns == "system");
  CHECK(pod.trust.ca == "ca");
  CHECK(pod.certificate_files.authority == folder.path() + "/account/ca.crt");
  CHECK(pod.identity.token_file == folder.path() + "/account/token");

  set("KUBECONFIG", folder.write("other", kubeconfig("server: 'https://variable.test/prefix/'")));
  CHECK(find().server == "https://variable.test:443/prefix");
  CHECK(load(server).server == "https://api.test:443");
  CHECK_THROWS_WITH(load_config({.kubeconfig = folder.path() + "/missing"}), Contains("missing: No such file"));
}

TEST_CASE_METHOD(Machine, "for kubectl a kubeconfig beats the pod's account, which gives what it lacks") {
  set("KUBERNETES_SERVICE_HOST", "pod.test");
  set("KUBERNETES_SERVICE_PORT", "443");
  folder.write("account/token", "secret");
  folder.write("account/namespace", "of-pod");
  const auto found = [&] { return find_as_kubectl().server + " " + find_as_kubectl().ns; };
  CHECK(found() == "https://pod.test:443 of-pod");
  folder.write(".kube/config", "kind: Config");
  CHECK(found() == "https://pod.test:443 of-pod");
  folder.write(".kube/config", kubeconfig(server));
  CHECK(found() == "https://api.test:443 of-pod");
  set("POD_NAMESPACE", "of-variable");
  CHECK(found() == "https://api.test:443 of-variable");
  set("KUBECONFIG", folder.write("first", "contexts: [{name: x, context: {cluster: c, namespace: default}}]") + ":" +
                        folder.path() + "/.kube/config");
  CHECK(found() == "https://api.test:443 default");
  set("KUBECONFIG", folder.path() + "/missing");
  CHECK(found() == "https://pod.test:443 of-variable");
}

TEST_CASE_METHOD(Machine, "the first file to name an entry wins it whole, and paths start at that file") {
  const std::string first = folder.write("a/config", R"(
contexts: [{name: mine, context: {cluster: c, user: u, namespace: team}}]
users: [{name: u, user: {tokenFile: token, token: loses}}])");
  folder.write("a/token", " from-file\n");
  const std::string second =
      folder.write("b/config", kubeconfig("server: api.test, certificate-authority: ca", "username: loses"));
  folder.write("b/ca", "authority");
  set("KUBECONFIG", first + "::" + folder.path() + "/missing:" + second);

  const Config config = find();
  CHECK(config.identity.token == "from-file");
  CHECK(config.identity.username.empty());
  CHECK(config.trust.ca == "authority");
  CHECK(config.certificate_files.authority == folder.path() + "/b/ca");
  CHECK(config.ns == "default");
  CHECK(find("mine").ns == "team");
  CHECK_THROWS_WITH(find("typo"), Contains("no context \"typo\""));
  folder.write("a/config", "a: 1\nb: c: d");
  CHECK_THROWS_WITH(find(), Contains("a/config:2: "));
}

TEST_CASE_METHOD(Machine, "settings that contradict each other are refused, and no secret is quoted") {
  CHECK_THROWS_WITH(load("server: a.test, certificate-authority: f, certificate-authority-data: eA=="),
                    Contains("both set"));
  CHECK_THROWS_WITH(load("server: a.test, insecure-skip-tls-verify: true, certificate-authority-data: eA=="),
                    Contains("both set"));
  CHECK_THROWS_WITH(load(server, "client-certificate-data: eA=="), Contains("without client-key"));
  CHECK_THROWS_WITH(load(server, "client-key-data: '--secret'"), R"(user "u": client-key-data is not base64)");
  CHECK_THROWS_WITH(load("server: a.test, proxy-url: 'ftp://me:secret@proxy.test'"),
                    Contains("proxy-url") && !Contains("secret"));
  CHECK_THROWS_WITH(load("server: 'https://a.test:99999'"), Contains("port"));
  CHECK_THROWS_WITH(load(""), Contains("no server"));
  CHECK(load("server: 'https://me:secret@a.test'").server == "https://a.test:443");
}

TEST_CASE_METHOD(Machine, "a server without TLS gets no credentials") {
  CHECK(load("server: 'http://api.test'", "token: secret").identity.token.empty());
}

TEST_CASE_METHOD(Machine, "an exec plugin is used only where nothing static is set") {
  const std::string exec = "exec: {apiVersion: client.authentication.k8s.io/v1, provideClusterInfo: true, command: ";
  CHECK(load(server, exec + "login}").identity.exec.value().command == "login");
  CHECK(!load(server, exec + "login}").identity.exec.value().awaited);
  folder.write(".kube/config", kubeconfig(server, exec + "login}"));
  CHECK(find_as_kubectl().identity.exec.value().awaited);
  CHECK(load(server, exec + "bin/login}").identity.exec.value().command == folder.path() + "/bin/login");
  CHECK(load(server, exec + "login}").identity.exec.value().cluster_info == R"({"server":"https://api.test"})");
  CHECK_FALSE(load(server, exec + "login}, token: t").identity.exec);
}

TEST_CASE_METHOD(Machine, "proxy-url beats the environment, NO_PROXY included") {
  set("https_proxy", "proxy.test:3128");
  CHECK(load(server).proxy.value().text() == "http://proxy.test:3128");
  set("NO_PROXY", "*");
  CHECK_FALSE(load(server).proxy);
  CHECK(load("server: 'https://api.test', proxy-url: 'socks5://own.test'").proxy.value().text() ==
        "socks5://own.test:1080");
}

TEST_CASE("NO_PROXY is read as Go reads it") {
  const auto bypasses = [](std::string_view host, std::string_view list) {
    return net::bypasses_proxy(net::parse_url(host, "https"), list);
  };
  for (const char* loopback : {"localhost", "127.0.0.2", "[::1]"}) CHECK(bypasses(loopback, ""));
  CHECK(bypasses("a.test", "b.test, A.test"));
  CHECK(bypasses("x.a.test", "a.test"));
  CHECK_FALSE(bypasses("xa.test", "a.test"));
  CHECK(bypasses("x.a.test", ".a.test"));
  CHECK_FALSE(bypasses("a.test", ".a.test"));
  CHECK(bypasses("a.test", "a.test:443"));
  CHECK_FALSE(bypasses("a.test", "a.test:80"));
  CHECK(bypasses("10.97.0.1", "10.96.0.0/12"));
  CHECK_FALSE(bypasses("10.112.0.1", "10.96.0.0/12,10.0.0.0/x,10.0.0.0/64"));
  CHECK(bypasses("[fd00::1]", "fd00::/8"));
  CHECK(bypasses("[fd00::1]", "[fd00:0::1]:443"));
}

}  // namespace
}  // namespace jobflow::kube
