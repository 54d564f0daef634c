#include "store/definition.hpp"

#include <array>
#include <span>

#include "base/digest.hpp"
#include "json/hash.hpp"

namespace jobflow::store {
namespace {

constexpr std::size_t digest_length = 12;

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

void strip_stock_defaults(json::Value& job_spec) {
  strip(job_spec, job_defaults);
  for_each_object(job_spec, "tasks.template.spec", [](json::Value& pod) {
    strip(pod, pod_defaults);
    for (const std::string_view list : {"containers", "initContainers", "ephemeralContainers"}) {
      if (json::Value* containers = json::find(pod, list)) strip(*containers, container_defaults);
    }
  });
}

}  // namespace

std::string hash_definition(const model::Step& step) {
  std::string definition;
  const auto add = [&](char part, std::string_view text) { definition += part + digest(text, digest_length); };
  if (!step.template_name.empty() && step.template_name != step.name) add('t', step.template_name);
  if (!step.job.empty()) add('j', json::canonical(json::parse(step.job)));
  if (step.patch.empty()) return definition;
  json::Document patch = json::parse(step.patch);
  strip_stock_defaults(patch);
  if (const std::string text = json::canonical(patch); text != "{}") add('p', text);
  return definition;
}

std::optional<std::string> without_injected_defaults(const std::string& patch) {
  if (patch.empty()) return std::nullopt;
  json::Document fields = json::parse(patch);
  // The stock CRD injects both of these, so a patch that lacks one holds only what its user wrote.
  if (json::at(fields, "queue").IsNull() || json::at(fields, "maxRetry").IsNull()) return std::nullopt;
  strip_stock_defaults(fields);
  return json::dump(fields);
}

}  // namespace jobflow::store
