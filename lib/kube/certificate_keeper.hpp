// Gives a webhook a serving certificate with no other software: makes it, shares it between replicas in a Secret,
// renews it, and keeps the caBundle of a ValidatingWebhookConfiguration in step.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "json/json.hpp"
#include "kube/api.hpp"
#include "net/tls/certificate_rotation.hpp"

namespace jobflow::kube {

struct CertificateKeeperOptions {
  std::string ns;  // of the Secret and the Service
  std::string secret;
  std::string service;
  std::string webhook_configuration;
};

// Every replica runs a keeper, which checks the Secret and the webhook configuration every ten seconds. The only rights
// that it needs are get and patch on those two objects, and create on Secrets.
class CertificateKeeper {
 public:
  // `use` is given each certificate to serve. It must not destroy the keeper.
  CertificateKeeper(Api& api, Loop& loop, CertificateKeeperOptions options,
                    std::function<void(const net::KeyPair&)> use);
  CertificateKeeper(const CertificateKeeper&) = delete;
  CertificateKeeper& operator=(const CertificateKeeper&) = delete;

  // Becomes true, for good, once a certificate is served that all configured webhooks trust.
  bool ready() const { return ready_; }

 private:
  struct Webhook {
    std::string name;
    std::string bundle;
  };

  void read_configuration();
  void read_secret();
  void settle(const net::CertificateSet& set, std::string_view secret_version);
  void store(const net::CertificateSet& set, std::string_view secret_version);
  void serve(const net::CertificateSet& set);
  void publish(const net::CertificateSet& set);
  bool published(const net::CertificateSet& set) const;
  void rest();
  void try_again(const std::string& failure = {});
  void send(Request request, std::function<void(const json::Value& object)> done);
  std::chrono::sys_seconds now() const;

  Api& api_;
  Loop& loop_;
  CertificateKeeperOptions options_;
  std::function<void(const net::KeyPair&)> use_;
  std::string host_;
  std::vector<Webhook> webhooks_;
  std::string configuration_version_;
  net::KeyPair in_use_;
  bool ready_ = false;
  Duration backoff_{};
  std::string complaint_;
  Pending step_;
};

}  // namespace jobflow::kube
