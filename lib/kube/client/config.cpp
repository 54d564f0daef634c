#include "kube/client/config.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <sstream>

#include "base/base64.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "json/yaml.hpp"
#include "net/proxy.hpp"

namespace jobflow::kube {
namespace {

namespace fs = std::filesystem;

// Runs `read`, and says in any error what was being read.
template <class Read>
auto within(std::string_view subject, const Read& read) {
  try {
    return read();
  } catch (const json::YamlError& error) {
    throw ConfigError(fmt::format("{}:{}: {}", subject, error.line, error.what()));
  } catch (const std::runtime_error& error) {
    throw ConfigError(fmt::format("{}: {}", subject, error.what()));
  }
}

// A cluster, user or context, and the folder at which its relative paths start.
struct NamedEntry {
  const json::Value* fields;
  fs::path folder;

  const json::Value& at(std::string_view key) const { return json::at(*fields, key); }
  std::string text(std::string_view key) const { return std::string(json::text(at(key))); }
  std::string path(std::string_view key) const { return text(key).empty() ? "" : (folder / text(key)).string(); }

  // From the file that `key` names, or from its inline twin.
  std::string pem(const std::string& key) const {
    const std::string file = path(key);
    const std::string data = text(key + "-data");
    if (!file.empty() && !data.empty()) throw ConfigError(fmt::format("{0} and {0}-data are both set", key));
    if (!file.empty()) {
      std::string content = read_file(file);
      if (content.empty()) throw ConfigError(file + " is empty");
      return content;
    }
    auto decoded = decode_base64(data);
    if (!decoded) throw ConfigError(key + "-data is not base64");
    return std::move(*decoded);
  }
};

// Several files, merged: the first to name an entry wins it whole.
class Kubeconfig {
 public:
  void add(const std::string& path) {
    const std::string text = read_file(path);
    auto documents = within(path, [&] { return json::parse_yaml(text); });
    if (documents.empty()) return;
    const json::Value& file = documents.front().value();
    if (!file.IsObject()) throw ConfigError(path + " is not a kubeconfig");
    if (current_context_.empty()) current_context_ = json::text(json::at(file, "current-context"));
    for (const std::string kind : {"cluster", "user", "context"}) {
      for (const json::Value& item : json::items(json::at(file, kind + "s"))) {
        entries_.try_emplace({kind, std::string(json::text(json::at(item, "name")))},
                             NamedEntry{&json::at(item, kind), fs::absolute(path).parent_path()});
      }
    }
    files_.push_back(std::move(documents));
  }

  const std::string& current_context() const { return current_context_; }

  const NamedEntry& entry(const std::string& kind, const std::string& name) const {
    const auto found = entries_.find({kind, name});
    if (found == entries_.end()) throw ConfigError(fmt::format("the kubeconfig has no {} \"{}\"", kind, name));
    return found->second;
  }

 private:
  std::vector<std::vector<json::YamlDocument>> files_;
  std::map<std::pair<std::string, std::string>, NamedEntry> entries_;
  std::string current_context_;
};

void set_server(Config& config, std::string_view server, std::string_view default_scheme, std::string_view proxy) {
  const net::Url url = within("server", [&] { return net::parse_url(server, default_scheme); });
  if (url.scheme != "https" && url.scheme != "http") throw ConfigError("server: the scheme must be https or http");
  config.server = url.text();
  config.proxy =
      proxy.empty() ? net::proxy_from_environment(url) : within("proxy-url", [&] { return net::parse_proxy(proxy); });
}

Config read_cluster(const NamedEntry& cluster) {
  if (cluster.text("server").empty()) throw ConfigError("no server is set");
  Config config{.trust = {.ca = cluster.pem("certificate-authority"),
                          .server_name = cluster.text("tls-server-name"),
                          .insecure = json::is_true(cluster.at("insecure-skip-tls-verify"))}};
  config.certificate_files.authority = cluster.path("certificate-authority");
  const bool has_ca = !config.trust.ca.empty();
  if (has_ca && config.trust.insecure) {
    throw ConfigError("a certificate authority and insecure-skip-tls-verify are both set");
  }
  set_server(config, cluster.text("server"), has_ca || config.trust.insecure ? "https" : "http",
             cluster.text("proxy-url"));
  return config;
}

std::string cluster_info(const NamedEntry& cluster) {
  json::Document document;
  json::Editor info(document);
  for (const char* key : {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url"}) {
    if (!cluster.at(key).IsNull()) info.copy(key, cluster.at(key));
  }
  const std::string ca = cluster.pem("certificate-authority");
  if (!ca.empty()) info.set("certificate-authority-data", encode_base64(ca));
  for (const json::Value& extension : json::items(cluster.at("extensions"))) {
    if (json::text(json::at(extension, "name")) == "client.authentication.k8s.io/exec") {
      info.copy("config", json::at(extension, "extension"));
    }
  }
  return json::dump(document);
}

ExecPlugin::Terminal read_terminal(const std::string& mode) {
  if (mode.empty() || mode == "IfAvailable") return ExecPlugin::Terminal::IfAvailable;
  if (mode == "Never") return ExecPlugin::Terminal::Never;
  if (mode == "Always") return ExecPlugin::Terminal::Always;
  throw ConfigError("exec.interactiveMode must be Never, IfAvailable or Always");
}

ExecPlugin read_exec(const NamedEntry& exec, const NamedEntry& cluster) {
  ExecPlugin plugin{.api_version = exec.text("apiVersion"),
                    .command = exec.text("command"),
                    .terminal = read_terminal(exec.text("interactiveMode")),
                    .cluster_info = json::is_true(exec.at("provideClusterInfo")) ? cluster_info(cluster) : "",
                    .install_hint = exec.text("installHint")};
  if (plugin.command.empty()) throw ConfigError("exec.command is not set");
  if (plugin.command.find('/') != std::string::npos) plugin.command = exec.path("command");
  if (plugin.api_version != "client.authentication.k8s.io/v1" &&
      plugin.api_version != "client.authentication.k8s.io/v1beta1") {
    throw ConfigError("exec.apiVersion must be client.authentication.k8s.io/v1 or v1beta1");
  }
  for (const json::Value& arg : json::items(exec.at("args"))) {
    if (!arg.IsString()) throw ConfigError("exec.args must be strings");
    plugin.args.emplace_back(json::text(arg));
  }
  for (const json::Value& variable : json::items(exec.at("env"))) {
    plugin.env.emplace_back(json::text(json::at(variable, "name")), json::text(json::at(variable, "value")));
  }
  return plugin;
}

std::vector<std::pair<std::string, std::string>> read_impersonation(const NamedEntry& user) {
  if (!json::members(user.at("as-user-extra")).empty()) throw ConfigError("as-user-extra is not supported");
  std::vector<std::pair<std::string, std::string>> headers;
  if (!user.text("as").empty()) headers.emplace_back("Impersonate-User", user.text("as"));
  if (!user.text("as-uid").empty()) headers.emplace_back("Impersonate-Uid", user.text("as-uid"));
  for (const json::Value& group : json::items(user.at("as-groups"))) {
    headers.emplace_back("Impersonate-Group", json::text(group));
  }
  return headers;
}

Identity read_user(const NamedEntry& user, const NamedEntry& cluster) {
  Identity identity{.token = user.text("token"),
                    .token_file = user.path("tokenFile"),
                    .username = user.text("username"),
                    .password = user.text("password"),
                    .key_pair = {user.pem("client-certificate"), user.pem("client-key")},
                    .impersonation = read_impersonation(user)};
  if (!identity.key_pair.empty() && identity.key_pair.key.empty()) {
    throw ConfigError("client-certificate is set without client-key");
  }
  if (!identity.token_file.empty() && (identity.token.empty() || fs::exists(identity.token_file))) {
    identity.token = read_trimmed_file(identity.token_file);
    if (identity.token.empty()) throw ConfigError(identity.token_file + " is empty");
  }
  if (!identity.token.empty() || !identity.username.empty() || !identity.key_pair.empty()) return identity;
  if (user.at("auth-provider").IsObject()) throw ConfigError("auth-provider is not supported; use an exec plugin");
  if (user.at("exec").IsObject()) identity.exec = read_exec({&user.at("exec"), user.folder}, cluster);
  return identity;
}

Kubeconfig merge_files(const std::vector<std::string>& paths) {
  Kubeconfig kubeconfig;
  for (const std::string& path : paths) kubeconfig.add(path);
  return kubeconfig;
}

Config from_context(const Kubeconfig& kubeconfig, const std::string& context_name, const std::string& default_ns) {
  const NamedEntry& context = kubeconfig.entry("context", context_name);
  const NamedEntry& cluster = kubeconfig.entry("cluster", context.text("cluster"));
  Config config = within(fmt::format("cluster \"{}\"", context.text("cluster")), [&] { return read_cluster(cluster); });
  config.ns = context.text("namespace").empty() ? default_ns : context.text("namespace");
  // Credentials never travel in the clear.
  if (context.text("user").empty() || !config.server.starts_with("https:")) return config;
  const NamedEntry& user = kubeconfig.entry("user", context.text("user"));
  config.identity = within(fmt::format("user \"{}\"", context.text("user")), [&] { return read_user(user, cluster); });
  config.certificate_files.certificate = user.path("client-certificate");
  config.certificate_files.key = user.path("client-key");
  return config;
}

Config from_service_account(const fs::path& folder) {
  Config config;
  const std::string host = environment("KUBERNETES_SERVICE_HOST");
  const bool ipv6 = host.find(':') != std::string::npos;
  set_server(config, (ipv6 ? "[" + host + "]" : host) + ":" + environment("KUBERNETES_SERVICE_PORT"), "https", "");
  config.identity.token_file = folder / "token";
  config.identity.token = read_trimmed_file(config.identity.token_file);
  if (fs::exists(folder / "ca.crt")) {
    config.certificate_files.authority = folder / "ca.crt";
    config.trust.ca = read_file(config.certificate_files.authority);
  }
  return config;
}

bool is_there(const std::string& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

std::string pod_namespace(const ConfigOptions& options) {
  if (options.as_kubectl && !environment("POD_NAMESPACE").empty()) return environment("POD_NAMESPACE");
  const std::string file = options.service_account_folder + "/namespace";
  return is_there(file) ? read_trimmed_file(file) : Config().ns;
}

std::vector<std::string> kubeconfig_paths(const ConfigOptions& options) {
  if (!options.kubeconfig.empty()) return {options.kubeconfig};
  std::vector<std::string> paths;
  std::istringstream names(environment("KUBECONFIG"));
  for (std::string path; std::getline(names, path, ':');) paths.push_back(path);
  if (paths.empty()) paths.push_back(environment("HOME") + "/.kube/config");
  std::erase_if(paths, [](const std::string& path) { return !is_there(path); });
  return paths;
}

Config from_pod(const ConfigOptions& options) {
  Config config = within("service account", [&] { return from_service_account(options.service_account_folder); });
  config.ns = pod_namespace(options);
  return config;
}

Config find_config(const ConfigOptions& options) {
  const std::vector<std::string> paths = kubeconfig_paths(options);
  const bool in_pod =
      !environment("KUBERNETES_SERVICE_HOST").empty() && !environment("KUBERNETES_SERVICE_PORT").empty();
  const bool has_account = in_pod && is_there(options.service_account_folder + "/token");
  const bool chosen = !options.kubeconfig.empty() || !options.context.empty() || !environment("KUBECONFIG").empty();
  if (in_pod && !chosen && (paths.empty() || (has_account && !options.as_kubectl))) return from_pod(options);

  const Kubeconfig kubeconfig = merge_files(paths);
  const std::string& context = options.context.empty() ? kubeconfig.current_context() : options.context;
  const bool pod_fills_gaps = options.as_kubectl && has_account;
  if (context.empty() && pod_fills_gaps) return from_pod(options);
  if (paths.empty()) {
    throw ConfigError(environment("KUBECONFIG").empty()
                          ? "no cluster is configured: pass --kubeconfig, or set KUBECONFIG"
                          : "no file in KUBECONFIG exists: " + environment("KUBECONFIG"));
  }
  if (context.empty()) throw ConfigError(fmt::format("no current-context is set in {}", fmt::join(paths, ", ")));
  Config config = from_context(kubeconfig, context, pod_fills_gaps ? pod_namespace(options) : Config().ns);
  if (config.identity.exec) config.identity.exec->awaited = options.as_kubectl;
  return config;
}

}  // namespace

Config load_config(const ConfigOptions& options) {
  try {
    return find_config(options);
  } catch (const std::runtime_error& error) {
    throw ConfigError(printable(error.what()));
  }
}

}  // namespace jobflow::kube
