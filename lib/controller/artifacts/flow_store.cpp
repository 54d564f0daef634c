#include "controller/artifacts/flow_store.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "controller/act/full_namespaces.hpp"
#include "jobs/wiring/store_pods.hpp"

namespace jobflow::controller {
namespace {

constexpr std::string_view default_store = "default";
constexpr std::string_view store_not_ready = "ArtifactStoreNotReady";

model::Note no_such_store(std::string_view ns, std::string_view name) {
  return {"ArtifactStoreNotFound", fmt::format("There is no ArtifactStore {} in namespace {}", name, ns)};
}

}  // namespace

const std::string* FlowStore::ensure_choice() {
  const model::FlowRecord& flow = records_.record().flow();
  if (flow.extension(model::extension::artifact_store) == nullptr) choose();
  return flow.extension(model::extension::artifact_store);
}

bool FlowStore::ensure() {
  const std::string* chosen = ensure_choice();
  if (chosen == nullptr) return false;
  if (!chosen->empty()) {
    return use_store(*chosen);
  }
  if (!location_) create_own_claim();
  return location_.has_value();
}

// The server is asked, since a store that was applied together with the flow may not be in the cache yet.
void FlowStore::choose() {
  const model::FlowShortForm& form = *context_.flow.spec.short_form;
  // A parent has chosen for its child.
  if (!form.artifact_claim.empty() || context_.flow.is_child())
    return records_.record().set_extension(model::extension::artifact_store, form.artifact_store);
  const std::string named = form.artifact_store;
  const std::string name = named.empty() ? std::string(default_store) : named;
  send({.target = store_resource.object(context_.flow.meta.ns, name)},
       [this, named, name, unchanged = context_.while_unchanged()](const kube::Response& reply) {
         // A cluster that lacks the CRD has no store either, but a proxy that has lost its way gives the same answer.
         const bool is_unknown = stores_.synced() && stores_.find(context_.flow.meta.ns, name) == nullptr;
         const bool is_absent = reply.not_found() || (reply.code == 404 && is_unknown);
         if (!unchanged() || !records_.is_open()) return;
         if (reply.ok() || (is_absent && named.empty())) {
           records_.record().set_extension(model::extension::artifact_store, reply.ok() ? name : "");
           return obstacle_.reset();
         }
         failing_.failed(context_.now());
         if (is_absent) obstacle_ = no_such_store(context_.flow.meta.ns, name);
         if (reply.code == 403) obstacle_ = {std::string(store_not_ready), shorten(reply.message(), max_refusal_bytes)};
       });
}

bool FlowStore::use_store(const std::string& name) {
  constexpr Duration pause = std::chrono::milliseconds(50);
  const CachedStore* cached = stores_.find(context_.flow.meta.ns, name);
  location_ = cached != nullptr ? cached->location : std::nullopt;
  obstacle_.reset();
  if (location_) return true;
  if (cached == nullptr && stores_.synced()) {
    obstacle_ = no_such_store(context_.flow.meta.ns, name);
  } else if (cached != nullptr && !cached->claim_problem.reason.empty()) {
    obstacle_ = {std::string(store_not_ready),
                 fmt::format("ArtifactStore {}: {}", name, cached->claim_problem.message)};
  } else {
    context_.wake(pause);
  }
  return false;
}

void FlowStore::create_own_claim() {
  const model::Flow& flow = context_.flow;
  const std::string name = model::FolderUrl(store::own_claim_of(flow).root).volume;
  send(
      {.method = kube::Method::Post,
       .target = kube::with_query(kube::claims.collection(flow.meta.ns), "fieldValidation", "Strict"),
       .body = jobs::render_artifact_claim(name, flow.spec.short_form->artifact_claim, jobs::owner_of_own_claim(flow))},
      [this, name](const kube::Response& reply) {
        if (reply.code != 409 && reply.code != 403) return on_own_claim(reply);
        // A full quota refuses even a claim that exists.
        context_.send({.target = kube::claims.object(context_.flow.meta.ns, name)}, nullptr,
                      [this, reply](const kube::Response& read, const Slot& /*none*/) {
                        busy_ = false;
                        context_.wake();
                        on_own_claim(read.ok() ? read : reply);
                      });
        busy_ = true;
      });
}

void FlowStore::on_own_claim(const kube::Response& reply) {
  const json::Document claim = object_in(reply);
  obstacle_.reset();
  if (!metadata_text(claim, "deletionTimestamp").empty()) {
    obstacle_ = {std::string(store_not_ready),
                 fmt::format("The claim {} is being deleted", metadata_text(claim, "name"))};
  } else if (kube::version_of(claim) != 0) {
    model::ArtifactLocation of_claim;
    store::add_claim(of_claim, claim);
    location_ = store::own_claim_of(context_.flow);
    location_->one_node = of_claim.one_node;
    return failing_.succeeded();
  } else if (reply.code >= 400 && reply.code < 500 && reply.code != 409 && reply.code != 429) {
    obstacle_ = {std::string(create_refused), "The server refused the claim for the flow's artifacts: " +
                                                  shorten(reply.message(), max_refusal_bytes)};
  }
  failing_.failed(context_.now());
}

void FlowStore::send(kube::Request request, std::function<void(const kube::Response&)> done) {
  if (busy_ || context_.wait_until(failing_.until())) return;
  Slot slot = context_.take(context_.shared.lanes.housekeeping);
  if (!slot) return;
  busy_ = true;
  context_.send(std::move(request), std::move(slot),
                [this, done = std::move(done)](const kube::Response& reply, const Slot& /*held*/) {
                  busy_ = false;
                  context_.wake();
                  done(reply);
                });
}

}  // namespace jobflow::controller
