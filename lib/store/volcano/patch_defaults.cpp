#include "store/volcano/patch_defaults.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "base/digest.hpp"
#include "json/hash.hpp"
#include "model/run.hpp"
#include "store/volcano/layout.hpp"

namespace jobflow::store {
namespace {

struct Default {
  std::string_view path;   // a list on the way stands for each of its items
  std::string_view value;  // JSON text
};

// These tables are part of the stored format, even if a later Volcano has other defaults.
constexpr auto job_defaults = std::to_array<Default>({
    {"maxRetry", "3"},
    {"queue", R"("default")"},
    {"networkTopology.mode", R"("hard")"},
    {"tasks.partitionPolicy.minPartitions", "0"},
    {"tasks.partitionPolicy.networkTopology.mode", R"("hard")"},
});

constexpr std::string_view empty_text = R"("")";

constexpr auto pod_defaults = std::to_array<Default>({
    {"imagePullSecrets.name", empty_text},
    {"volumes.azureDisk.fsType", R"("ext4")"},
    {"volumes.azureDisk.readOnly", "false"},
    {"volumes.cephfs.secretRef.name", empty_text},
    {"volumes.cinder.secretRef.name", empty_text},
    {"volumes.configMap.name", empty_text},
    {"volumes.csi.nodePublishSecretRef.name", empty_text},
    {"volumes.flexVolume.secretRef.name", empty_text},
    {"volumes.iscsi.iscsiInterface", R"("default")"},
    {"volumes.iscsi.secretRef.name", empty_text},
    {"volumes.projected.sources.configMap.name", empty_text},
    {"volumes.projected.sources.secret.name", empty_text},
    {"volumes.rbd.keyring", R"("/etc/ceph/keyring")"},
    {"volumes.rbd.pool", R"("rbd")"},
    {"volumes.rbd.secretRef.name", empty_text},
    {"volumes.rbd.user", R"("admin")"},
    {"volumes.scaleIO.fsType", R"("xfs")"},
    {"volumes.scaleIO.secretRef.name", empty_text},
    {"volumes.scaleIO.storageMode", R"("ThinProvisioned")"},
    {"volumes.storageos.secretRef.name", empty_text},
});

constexpr auto container_defaults = std::to_array<Default>({
    {"env.valueFrom.configMapKeyRef.name", empty_text},
    {"env.valueFrom.fileKeyRef.optional", "false"},
    {"env.valueFrom.secretKeyRef.name", empty_text},
    {"envFrom.configMapRef.name", empty_text},
    {"envFrom.secretRef.name", empty_text},
    {"livenessProbe.grpc.service", empty_text},
    {"ports.protocol", R"("TCP")"},
    {"readinessProbe.grpc.service", empty_text},
    {"startupProbe.grpc.service", empty_text},
});

// Calls `visit` with each object that `path` leads to.
template <class Visit>
void for_each_object(json::Value& value, std::string_view path, const Visit& visit) {
  for (json::Value& object : value.IsArray() ? json::items(value) : std::span(&value, 1)) {
    if (!object.IsObject()) continue;
    const std::size_t dot = path.find('.');
    if (path.empty()) {
      visit(object);
    } else if (json::Value* field = json::find(object, path.substr(0, dot))) {
      for_each_object(*field, dot == std::string_view::npos ? "" : path.substr(dot + 1), visit);
    }
  }
}

void strip(json::Value& root, std::span<const Default> defaults) {
  for (const Default& injected : defaults) {
    const std::size_t dot = injected.path.rfind('.');
    const bool nested = dot != std::string_view::npos;
    const std::string_view field = nested ? injected.path.substr(dot + 1) : injected.path;
    for_each_object(root, nested ? injected.path.substr(0, dot) : "", [&](json::Value& object) {
      const json::Value& found = json::at(object, field);
      if (!found.IsNull() && json::canonical(found) == injected.value) object.EraseMember(std::string(field));
    });
  }
}

void strip_hashed_defaults(json::Value& job_spec) {
  strip(job_spec, job_defaults);
  for_each_object(job_spec, "tasks.template.spec", [](json::Value& pod) {
    strip(pod, pod_defaults);
    for (const std::string_view list : {"containers", "initContainers", "ephemeralContainers"}) {
      if (json::Value* containers = json::find(pod, list)) strip(*containers, container_defaults);
    }
  });
}

// Volcano 1.13 adds this one too, and no queue. The digest of a patch has always covered it.
constexpr std::string_view tier_field = "highestTierAllowed";

void strip_tier(json::Value& job_spec) {
  strip(job_spec, std::to_array<Default>({{"networkTopology.highestTierAllowed", "1"}}));
}

// What the patch's digest would be with that default and without it.
std::vector<std::string> digests_by_tier(const json::Value& hashed) {
  if (!json::at(hashed, "networkTopology").IsObject()) return {};
  json::Document patch = json::clone(hashed);
  strip_tier(patch);
  std::vector<std::string> digests = {digest(json::canonical(patch), model::Definition::digest_length)};
  json::Editor topology = json::Editor(patch).object("networkTopology");
  if (json::at(topology.value(), tier_field).IsNull()) topology.set(tier_field, 1);
  digests.push_back(digest(json::canonical(patch), model::Definition::digest_length));
  return digests;
}

bool passed_through_stock_crd(const json::Value& object) {
  if (Layout::of(object).is_stock()) return true;
  try {
    json::Document annotation;
    const json::Value* holder = find_record_holder(object, annotation);
    // A phase without a record is the work of Volcano's controller.
    if (holder == nullptr) return json::at(object, "status", "state", "phase").IsString();
    return json::is_true(json::at(*holder, "record", patches_defaulted_field));
  } catch (const UnreadableRecord&) {
    return false;
  }
}

}  // namespace

PatchDigests PatchReader::read(model::Step& step, json::Document& filled) {
  if (!through_stock_crd_) through_stock_crd_ = passed_through_stock_crd(flow_);
  const std::string whole = json::canonical(filled);
  // Every version of that CRD adds maxRetry, so a patch that lacks it holds only what its user wrote.
  const bool defaulted = *through_stock_crd_ && !json::at(filled, "maxRetry").IsNull();
  const bool has_queue = !json::at(filled, "queue").IsNull();
  const bool looks_defaulted =
      json::text(json::at(filled, "queue")) == "default" && json::integer(json::at(filled, "maxRetry")) == 3;

  strip_hashed_defaults(filled);
  const std::string hashed = json::canonical(filled);
  model::PatchVariants variants{defaulted, digests_by_tier(filled)};
  if (defaulted || !variants.digests.empty())
    step.patch_variants = std::make_shared<model::PatchVariants>(std::move(variants));
  if (defaulted) {
    json::Document own = json::parse(step.patch);
    strip_hashed_defaults(own);
    if (!has_queue) strip_tier(own);
    step.patch = json::dump(own);
  }
  return {hashed == "{}" ? "" : hashed, hashed == whole || defaulted ? "" : whole, defaulted || looks_defaulted,
          defaulted};
}

model::TemplateDigest flow_template_digest(const json::Value& spec) {
  return json::too_deep(spec) ? 1
                              : std::max(static_cast<std::uint32_t>(model::fnv_hash(json::canonical(spec)) >> 32U), 1U);
}

model::TemplateDigest template_digest(const json::Value& spec) {
  if (json::too_deep(spec)) return 0;
  json::Document own = json::clone(spec);
  strip_hashed_defaults(own);
  strip_tier(own);
  const auto hash = model::node_id(digest(json::canonical(own), model::Definition::digest_length));
  return std::max(static_cast<std::uint32_t>(hash), 1U);
}

}  // namespace jobflow::store
