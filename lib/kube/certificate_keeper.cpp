#include "kube/certificate_keeper.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/base64.hpp"
#include "base/log.hpp"
#include "kube/resource.hpp"

namespace jobflow::kube {
namespace {

using namespace std::chrono_literals;

constexpr Resource secrets{"v1", "secrets"};
constexpr Resource configurations{"admissionregistration.k8s.io/v1", "validatingwebhookconfigurations"};
constexpr std::string_view strategic_merge_patch = "application/strategic-merge-patch+json";
constexpr Duration period = 10s;
constexpr Duration first_backoff = 250ms;

std::string decoded(const json::Value& field) {
  return decode_base64(json::text(field)).value_or("");
}

std::string_view resource_version(const json::Value& object) {
  return json::text(json::at(object, "metadata", "resourceVersion"));
}

net::CertificateSet read_set(const json::Value& secret) {
  const auto data = [&](std::string_view key) { return decoded(json::at(secret, "data", key)); };
  return {data("ca.crt"), {data("tls.crt"), data("tls.key")}, {data("next.crt"), data("next.key")}};
}

void write_set(const net::CertificateSet& set, json::Editor data) {
  data.set("ca.crt", encode_base64(set.authorities))
      .set("tls.crt", encode_base64(set.current.certificate))
      .set("tls.key", encode_base64(set.current.key))
      .set("next.crt", encode_base64(set.successor.certificate))
      .set("next.key", encode_base64(set.successor.key));
}

}  // namespace

CertificateKeeper::CertificateKeeper(Api& api, Loop& loop, CertificateKeeperOptions options,
                                     std::function<void(const net::KeyPair&)> use)
    : api_(api),
      loop_(loop),
      options_(std::move(options)),
      use_(std::move(use)),
      host_(fmt::format("{}.{}.svc", options_.service, options_.ns)),
      step_(loop.after(Duration::zero(), [this] { read_configuration(); })) {}

// The configuration is read before the Secret, and patched only at the version read. So a slow replica can never put
// an older bundle over a newer one.
void CertificateKeeper::read_configuration() {
  send({.target = configurations.object("", options_.webhook_configuration)}, [this](const json::Value& configuration) {
    configuration_version_ = resource_version(configuration);
    webhooks_.clear();
    for (const json::Value& webhook : json::items(json::at(configuration, "webhooks"))) {
      webhooks_.push_back(
          {std::string(json::text(json::at(webhook, "name"))), decoded(json::at(webhook, "clientConfig", "caBundle"))});
    }
    read_secret();
  });
}

void CertificateKeeper::read_secret() {
  send({.target = secrets.object(options_.ns, options_.secret)},
       [this](const json::Value& secret) { settle(read_set(secret), resource_version(secret)); });
}

void CertificateKeeper::settle(const net::CertificateSet& set, std::string_view secret_version) {
  if (const auto rotated = net::rotate(set, host_, now(), published(set))) return store(*rotated, secret_version);
  serve(set);
  publish(set);
}

void CertificateKeeper::store(const net::CertificateSet& set, std::string_view secret_version) {
  json::Document document;
  json::Editor secret(document);
  write_set(set, secret.object("data"));
  Request request;
  if (secret_version.empty()) {
    secret.set("apiVersion", secrets.api_version).set("kind", "Secret").set("type", "kubernetes.io/tls");
    secret.object("metadata").set("name", options_.secret);
    request = {.method = Method::Post, .target = secrets.collection(options_.ns)};
  } else {
    secret.object("metadata").set("resourceVersion", secret_version);
    request = {.method = Method::Patch,
               .target = secrets.object(options_.ns, options_.secret),
               .content_type = media::merge_patch};
  }
  request.body = json::dump(document);
  send(std::move(request), [this, set](const json::Value& /*stored*/) {
    log::info("stored a certificate for {} in Secret {}/{}", host_, options_.ns, options_.secret);
    serve(set);
    publish(set);
  });
}

// A replica that serves something keeps to it until it has seen that the new certificate is trusted.
void CertificateKeeper::serve(const net::CertificateSet& set) {
  if (set.current != in_use_ && (in_use_.empty() || published(set))) {
    use_(set.current);
    in_use_ = set.current;
  }
  ready_ = ready_ || published(set);
}

void CertificateKeeper::publish(const net::CertificateSet& set) {
  json::Document document;
  json::Editor patch(document);
  for (const Webhook& webhook : webhooks_) {
    const std::string bundle = net::bundle_to_publish(set, host_, now(), webhook.bundle);
    if (bundle == webhook.bundle) continue;
    patch.append_object("webhooks")
        .set("name", webhook.name)
        .object("clientConfig")
        .set("caBundle", encode_base64(bundle));
  }
  if (configuration_version_.empty()) {
    return try_again(fmt::format("ValidatingWebhookConfiguration {} does not exist", options_.webhook_configuration));
  }
  if (document.ObjectEmpty()) return rest();

  patch.object("metadata").set("resourceVersion", configuration_version_);
  send({.method = Method::Patch,
        .target = configurations.object("", options_.webhook_configuration),
        .body = json::dump(document),
        .content_type = strategic_merge_patch},
       [this](const json::Value& /*patched*/) {
         log::info("set the caBundle of ValidatingWebhookConfiguration {}", options_.webhook_configuration);
         try_again();
       });
}

bool CertificateKeeper::published(const net::CertificateSet& set) const {
  return std::ranges::all_of(webhooks_,
                             [&](const Webhook& webhook) { return net::holds_all(webhook.bundle, set.authorities); });
}

void CertificateKeeper::rest() {
  backoff_ = Duration::zero();
  complaint_.clear();
  step_ = loop_.after(period, [this] { read_configuration(); });
}

void CertificateKeeper::try_again(const std::string& failure) {
  if (!failure.empty() && std::exchange(complaint_, failure) != failure)
    log::warning("webhook certificate: {}", failure);
  backoff_ = std::clamp(backoff_ * 2, first_backoff, period);
  step_ = loop_.after(backoff_, [this] { read_configuration(); });
}

// An object that a read does not find comes as null. A failure, or a race that another replica won, starts over.
void CertificateKeeper::send(Request request, std::function<void(const json::Value&)> done) {
  const bool reading = request.method == Method::Get;
  step_ = std::make_shared<Method>(request.method);
  request.timeout = period;
  api_.send(std::move(request),
            [this, wanted = std::weak_ptr(step_), reading, done = std::move(done)](const Response& response) {
              if (wanted.expired()) return;
              const bool absent = reading && response.code == 404;
              if (!response.ok() && !absent) return try_again(response.code == 409 ? "" : response.message());
              try {
                done(json::parse(absent ? "null" : std::string_view(response.body)));
              } catch (const std::runtime_error& error) {
                try_again(error.what());
              }
            });
}

std::chrono::sys_seconds CertificateKeeper::now() const {
  return std::chrono::floor<std::chrono::seconds>(loop_.wall_time());
}

}  // namespace jobflow::kube
