#include "webhook_server.hpp"

#include <chrono>
#include <utility>

#include "base/metrics.hpp"
#include "installed_names.hpp"

namespace jobflow::app {
namespace {

// Named and labelled as in controller-runtime.
void count_review(const std::string& path, int code, std::chrono::duration<double> taken) {
  counter("controller_runtime_webhook_requests_total", "Admission requests by HTTP code.",
          {{"webhook", path}, {"code", std::to_string(code)}})
      .Increment();
  histogram("controller_runtime_webhook_latency_seconds", "How long an admission request took.", {{"webhook", path}})
      .Observe(taken.count());
}

}  // namespace

WebhookServer::WebhookServer(kube::Api& api, net::EventLoop& loop, const Flags& flags, const std::string& own_namespace,
                             admission::Lookups lookups)
    : webhook_({.topology_levels = flags.topology_levels, .strict = true}, std::move(lookups)),
      server_(loop, {.address = flags.bind_address, .port = flags.webhook_port, .tls = true},
              [this](const net::ServerRequest& request) { return answer(request); }) {
  const auto serve = [this](const net::KeyPair& pair) { server_.set_certificate(pair); };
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

net::ServerReply WebhookServer::answer(const net::ServerRequest& request) const {
  if (request.method != "POST") return {.code = 405, .body = "POST an AdmissionReview\n"};
  const auto began = std::chrono::steady_clock::now();
  admission::Reply reply = webhook_.handle(request.path, request.body);
  // Counting paths that are not served would let any client add series without end.
  if (reply.code != 404) count_review(std::string(request.path), reply.code, std::chrono::steady_clock::now() - began);
  return {.code = reply.code, .content_type = "application/json", .body = std::move(reply.body)};
}

}  // namespace jobflow::app
