// Where the API server is and how to prove who we are, from a kubeconfig or from the pod's service account.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "net/tls/key_pair.hpp"
#include "net/url.hpp"

namespace jobflow::kube {

struct ExecPlugin {
  enum class Terminal { Never, IfAvailable, Always };

  std::string api_version;
  std::string command;
  std::vector<std::string> args;
  std::vector<std::pair<std::string, std::string>> env;
  Terminal terminal = Terminal::IfAvailable;
  std::string cluster_info;  // JSON for the plugin's `spec.cluster`, or empty
  std::string install_hint;
};

// Never log any of this.
struct Identity {
  std::string token;
  std::string token_file;  // read again as it rotates; `token` holds what was read first
  std::string username;
  std::string password;
  net::KeyPair key_pair;
  std::optional<ExecPlugin> exec;
  std::vector<std::pair<std::string, std::string>> impersonation;  // headers
};

struct Config {
  std::string server;  // a URL, safe to log
  std::string ns = "default";
  net::ServerTrust trust;
  std::optional<net::Url> proxy;
  Identity identity;
};

struct ConfigOptions {
  std::string kubeconfig;
  std::string context;
  std::string service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";
};

// what() is one line that names the cause and holds no credential.
struct ConfigError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Takes the first of: `options.kubeconfig`, the files in $KUBECONFIG, the pod's service account (unless a context is
// named), and ~/.kube/config. Throws ConfigError.
Config load_config(const ConfigOptions& options);

}  // namespace jobflow::kube
