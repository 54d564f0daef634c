#include "webhook_server.hpp"

#include <utility>

#include "installed_names.hpp"

namespace jobflow::app {

WebhookServer::WebhookServer(kube::Api& api, kube::EventLoop& loop, const Flags& flags,
                             const std::string& own_namespace, admission::TemplateExists template_exists)
    : webhook_({.topology_levels = flags.topology_levels}, std::move(template_exists)),
      server_(loop, {.address = flags.bind_address, .port = flags.webhook_port, .tls = true},
              [this](const kube::ServerRequest& request) { return answer(request); }) {
  const auto serve = [this](const kube::KeyPair& pair) { server_.set_certificate(pair); };
  if (!flags.webhook_cert_dir.empty()) {
    folder_.emplace(loop, flags.webhook_cert_dir, serve);
    return;
  }
  keeper_.emplace(api, loop,
                  kube::CertificateKeeperOptions{.ns = own_namespace,
                                                 .secret = installed::webhook_secret,
                                                 .service = installed::webhook_service,
                                                 .webhook_configuration = installed::webhook_configuration},
                  serve);
}

kube::ServerReply WebhookServer::answer(const kube::ServerRequest& request) const {
  if (request.method != "POST") return {.code = 405, .body = "POST an AdmissionReview\n"};
  admission::Reply reply = webhook_.handle(request.path, request.body);
  return {.code = reply.code, .content_type = "application/json", .body = std::move(reply.body)};
}

}  // namespace jobflow::app
