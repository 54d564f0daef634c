#include "store/artifact_store.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/time.hpp"
#include "store/fields.hpp"
#include "store/own_folder.hpp"

namespace jobflow::store {
namespace {

using json::at;

constexpr model::Duration usual_keep_for = std::chrono::hours(168);

bool serves_one_node(const json::Value& claim_spec) {
  return std::ranges::count(json::items(at(claim_spec, "accessModes")), "ReadWriteMany", json::text) == 0;
}

}  // namespace

ArtifactStore read_artifact_store(const json::Value& object) {
  const json::Value& metadata = at(object, "metadata");
  const json::Value& spec = at(object, "spec");
  ArtifactStore store{.ns = text_at(metadata, "namespace"),
                      .name = text_at(metadata, "name"),
                      .uid = text_at(metadata, "uid"),
                      .generation = json::integer(at(metadata, "generation")).value_or(0),
                      .claim_name = text_at(spec, "claimName"),
                      .keep_for = parse_duration(json::text(at(spec, "keepFor"))).value_or(usual_keep_for)};
  std::string url = store.claim_name.empty() ? text_at(at(spec, "bucket"), "url") : "pvc://" + store.claim_name;
  url.erase(url.find_last_not_of('/') + 1);
  const std::string endpoint = text_at(at(spec, "bucket"), "endpoint");
  store.location = {.root = fmt::format("{}/{}/{}", url, store.ns, store.uid),
                    .identity = endpoint + " " + url,
                    .endpoint = endpoint,
                    .secret_name = text_at(at(spec, "bucket"), "secretName")};
  return store;
}

void add_claim(model::ArtifactLocation& location, const json::Value& claim) {
  location.identity = text_at(at(claim, "metadata"), "uid");
  location.one_node = serves_one_node(at(claim, "spec"));
}

ArtifactStoreStatus read_artifact_store_status(const json::Value& object) {
  const json::Value& fields = at(object, "status");
  ArtifactStoreStatus status{.observed_generation = json::integer(at(fields, "observedGeneration")).value_or(0)};
  for (const json::Value& ready : json::items(at(fields, "conditions"))) {
    status.since = read_time(at(ready, "lastTransitionTime"));
    if (json::text(at(ready, "status")) != "True")
      status.problem = {text_at(ready, "reason"), text_at(ready, "message")};
  }
  for (const auto& [path, time] : json::members(at(fields, "folders"))) {
    if (is_own_folder(json::text(path))) status.folders.emplace(json::text(path), read_time(time));
  }
  return status;
}

std::string artifact_store_status_patch(const ArtifactStoreStatus& status, std::uint64_t version) {
  return status_patch(version, [&](json::Writer& out) {
    const bool is_ready = status.problem.reason.empty();
    out.number("observedGeneration", status.observed_generation);
    out.list("conditions", [&] {
      write_condition(
          out,
          {"Ready", is_ready, is_ready ? model::Note{"Ready"} : status.problem, status.since.value_or(model::Time())},
          status.observed_generation);
    });
    out.object("folders", [&] {
      for (const auto& [path, time] : status.folders) {
        if (!time) out.text(path, "in use");
        write_time(out, path, time);
      }
    });
  });
}

// The UID keeps a flow off the claim of an earlier one of its name. A restored flow goes on with the claim that it had.
// `artifactClaim` may have changed since the claim was made, so only the claim itself can tell that it serves all
// nodes.
model::ArtifactLocation own_claim_of(const model::Flow& flow) {
  constexpr std::size_t longest_start = 200;
  const std::string& first_uid = flow.meta.restored_from.empty() ? flow.meta.uid : *flow.meta.restored_from;
  std::string start = flow.meta.name.substr(0, longest_start);
  start.erase(start.find_last_not_of(".-") + 1);
  const std::string& of_root = flow.spec.short_form->caller.claim_name;
  return {.root = "pvc://" + (of_root.empty() ? fmt::format("{}-artifacts-{}", start, digest(first_uid, 6)) : of_root),
          .identity = flow.root_uid(),
          .one_node = true};
}

}  // namespace jobflow::store
