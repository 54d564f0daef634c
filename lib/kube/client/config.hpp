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
  bool awaited = false;  // the plugin's running time does not count against a request's timeout
};

// Never log any of this.
struct Identity {
  std::string token;
  std::string token_file;  // read again as the token rotates; `token` holds what was read first
  std::string username;
  std::string password;
  net::KeyPair key_pair;
  std::optional<ExecPlugin> exec;
  std::vector<std::pair<std::string, std::string>> impersonation;  // headers
};

// Files that are read again when certificates rotate. A path is empty if the PEM text was given inline, or not at all.
struct CertificateFiles {
  std::string authority;
  std::string certificate;
  std::string key;
};

struct Config {
  std::string server;  // a URL, safe to log
  std::string ns = "default";
  net::ServerTrust trust;
  std::optional<net::Url> proxy;
  Identity identity;
  CertificateFiles certificate_files;
};

struct ConfigOptions {
  std::string kubeconfig;
  std::string context;
  std::string service_account_folder = "/var/run/secrets/kubernetes.io/serviceaccount";
  bool as_kubectl = false;  // search for a config in kubectl's order, and not in a controller's
};

// what() is one line that names the cause and holds no credential.
struct ConfigError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Uses the first that exists of: `options.kubeconfig`, the files in $KUBECONFIG, the pod's service account (unless a
// context is named), and ~/.kube/config. With `as_kubectl` the service account comes last, and supplies the namespace
// if the context has none. Throws ConfigError.
Config load_config(const ConfigOptions& options);

}  // namespace jobflow::kube
