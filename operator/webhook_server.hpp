// Serves the validating webhook over TLS, and keeps its certificate current.
#pragma once

#include <optional>
#include <string>

#include "admission/webhook.hpp"
#include "flags.hpp"
#include "kube/certificate_keeper.hpp"
#include "net/server.hpp"
#include "net/tls/certificate_folder.hpp"

namespace jobflow::app {

class WebhookServer {
 public:
  // `own_namespace` holds the Service and the Secret. Throws std::runtime_error for a port or folder it cannot use.
  WebhookServer(kube::Api& api, net::EventLoop& loop, const Flags& flags, const std::string& own_namespace,
                admission::Lookups lookups);

  // Whether it has a certificate that the API server can trust.
  bool ready() const { return !keeper_ || keeper_->ready(); }

 private:
  net::ServerReply answer(const net::ServerRequest& request) const;

  admission::Webhook webhook_;
  net::Server server_;
  std::optional<net::CertificateFolder> folder_;
  std::optional<kube::CertificateKeeper> keeper_;
};

}  // namespace jobflow::app
