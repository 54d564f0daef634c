#include "validate/schema/known_fields.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>

#include "validate/schema/schema.hpp"

namespace jobflow::validate {
namespace {

struct Type {
  std::string_view name;
  std::string_view fields;  // "name", "name:Type", "list:[Type]" or "map:{Type}", with a space between two
};

// As of Kubernetes 1.36 and JobSet 0.12. A test compares the template's types with its CRD.
constexpr auto types = std::to_array<Type>({
    {"Metadata",
     "name generateName namespace labels:{string} annotations:{string} uid resourceVersion generation "
     "creationTimestamp "
     "deletionTimestamp deletionGracePeriodSeconds ownerReferences finalizers managedFields selfLink"},

    {"ClaimSpec",
     "accessModes resources storageClassName selector volumeName volumeMode dataSource dataSourceRef "
     "volumeAttributesClassName"},
    {"InlineJob", "apiVersion kind metadata:Metadata spec:JobSpec status"},

    {"CronJobFlow", "apiVersion kind metadata:Metadata spec:CronSpec status"},
    {"CronSpec",
     "schedule timeZone suspend startingDeadlineSeconds concurrencyPolicy catchUp successfulFlowsHistoryLimit "
     "failedFlowsHistoryLimit flowTemplate:FlowTemplate"},
    {"FlowTemplate", "metadata:Metadata spec:JobFlow.spec"},

    {"JobTemplate", "apiVersion kind metadata:Metadata spec:VolcanoJobSpec status"},
    {"VolcanoJobSpec",
     "tasks:[Task] schedulerName:string queue:string priorityClassName:string runningEstimate:string "
     "minAvailable:integer minSuccess:integer maxRetry:integer ttlSecondsAfterFinished:integer plugins:object "
     "policies:[LifecyclePolicy] networkTopology:NetworkTopology volumes:[JobVolume]"},
    {"Task",
     "name:string replicas:integer minAvailable:integer maxRetry:integer template:PodTemplate "
     "policies:[LifecyclePolicy] topologyPolicy:string dependsOn:TaskDependsOn partitionPolicy:PartitionPolicy"},
    {"LifecyclePolicy", "action:string event:string events:[string] exitCode:integer timeout:string"},
    {"NetworkTopology", "mode:string highestTierAllowed:integer highestTierName:string"},
    {"JobVolume", "mountPath:string volumeClaimName:string volumeClaim:object"},
    {"TaskDependsOn", "name:[string] iteration:string"},
    {"PartitionPolicy",
     "totalPartitions:integer partitionSize:integer minPartitions:integer networkTopology:NetworkTopology"},

    {"BatchJobSpec",
     "template:PodTemplate parallelism:integer completions:integer activeDeadlineSeconds:integer "
     "backoffLimit:integer backoffLimitPerIndex:integer maxFailedIndexes:integer ttlSecondsAfterFinished:integer "
     "completionMode:string podReplacementPolicy:string managedBy:string podFailurePolicy:object "
     "successPolicy:object selector:object manualSelector:boolean suspend:boolean"},

    {"JobSetSpec",
     "replicatedJobs:[ReplicatedJob] network:SetNetwork successPolicy:SetSuccessPolicy "
     "failurePolicy:SetFailurePolicy startupPolicy:SetStartupPolicy coordinator:Coordinator "
     "volumeClaimPolicies:[object] suspend:boolean managedBy:string ttlSecondsAfterFinished:integer"},
    {"ReplicatedJob",
     "name:string groupName:string replicas:integer template:BatchJobTemplate dependsOn:[SetDependsOn]"},
    {"BatchJobTemplate", "metadata:Metadata spec:BatchJobSpec"},
    {"SetDependsOn", "name:string status:string"},
    {"SetNetwork", "enableDNSHostnames:boolean subdomain:string publishNotReadyAddresses:boolean"},
    {"SetSuccessPolicy", "operator:string targetReplicatedJobs:[string]"},
    {"SetFailurePolicy", "maxRestarts:integer restartStrategy:string rules:[SetFailureRule]"},
    {"SetFailureRule",
     "name:string action:string onJobFailureReasons:[string] onJobFailureMessagePatterns:[string] "
     "targetReplicatedJobs:[string]"},
    {"SetStartupPolicy", "startupPolicyOrder:string"},
    {"Coordinator", "replicatedJob:string jobIndex:integer podIndex:integer"},

    {"PodTemplate", "metadata:Metadata spec:PodSpec"},
    {"PodSpec",
     "containers:[Container] initContainers:[Container] volumes:[Volume] affinity:Affinity "
     "tolerations:[Toleration] resources:Resources nodeSelector:{string} overhead:{quantity} restartPolicy:string "
     "nodeName:string schedulerName:string priorityClassName:string preemptionPolicy:string "
     "runtimeClassName:string serviceAccountName:string serviceAccount:string hostname:string "
     "hostnameOverride:string subdomain:string dnsPolicy:string activeDeadlineSeconds:integer "
     "terminationGracePeriodSeconds:integer priority:integer automountServiceAccountToken:boolean "
     "hostUsers:boolean hostNetwork:boolean hostPID:boolean hostIPC:boolean shareProcessNamespace:boolean "
     "setHostnameAsFQDN:boolean enableServiceLinks:boolean schedulingGroup:object workloadRef:object os:object "
     "securityContext:object dnsConfig:object ephemeralContainers:[object] topologySpreadConstraints:[object] "
     "schedulingGates:[object] resourceClaims:[object] imagePullSecrets:[object] hostAliases:[object] "
     "readinessGates:[object]"},
    {"Affinity", "nodeAffinity:object podAffinity:object podAntiAffinity:object"},
    {"Toleration", "key:string operator:string value:string effect:string tolerationSeconds:integer"},
    {"Volume",
     "name:string configMap:object secret:object emptyDir:object hostPath:object persistentVolumeClaim:object "
     "ephemeral projected downwardAPI csi image nfs awsElasticBlockStore azureDisk azureFile cephfs cinder fc "
     "flexVolume flocker gcePersistentDisk gitRepo glusterfs iscsi photonPersistentDisk portworxVolume quobyte rbd "
     "scaleIO storageos vsphereVolume"},
    {"Container",
     "name:string image:string imagePullPolicy:string workingDir:string restartPolicy:string "
     "terminationMessagePath:string terminationMessagePolicy:string command:[string] args:[string] env:[EnvVar] "
     "envFrom:[EnvSource] ports:[ContainerPort] resources:Resources volumeMounts:[VolumeMount] "
     "livenessProbe:ContainerProbe readinessProbe:ContainerProbe startupProbe:ContainerProbe resizePolicy:[object] "
     "restartPolicyRules:[object] volumeDevices:[object] lifecycle:object securityContext:object stdin:boolean "
     "stdinOnce:boolean tty:boolean"},
    {"EnvVar", "name:string value:string valueFrom:object"},
    {"EnvSource", "prefix:string configMapRef:object secretRef:object"},
    {"ContainerPort", "name:string containerPort:integer hostPort:integer hostIP:string protocol:string"},
    {"Resources", "limits:{quantity} requests:{quantity} claims:[object]"},
    {"VolumeMount",
     "name:string mountPath:string subPath:string subPathExpr:string recursiveReadOnly:string "
     "mountPropagation:string readOnly:boolean"},
    {"ContainerProbe",
     "exec:object httpGet:object tcpSocket:object grpc:object initialDelaySeconds:integer periodSeconds:integer "
     "timeoutSeconds:integer successThreshold:integer failureThreshold:integer "
     "terminationGracePeriodSeconds:integer"},
});

KnownField read_field(std::string_view word) {
  const auto colon = word.find(':');
  if (colon == std::string_view::npos) return {.name = word};
  const std::string_view type = word.substr(colon + 1);
  const Shape shape = type.starts_with('[') ? Shape::List : type.starts_with('{') ? Shape::Map : Shape::One;
  return {word.substr(0, colon), shape == Shape::One ? type : type.substr(1, type.size() - 2), shape};
}

std::vector<KnownField> split_fields(std::string_view text) {
  std::vector<KnownField> fields;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    fields.push_back(read_field(word));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return fields;
}

using FieldsByType = std::map<std::string, std::vector<KnownField>, std::less<>>;

// The fields whose insides the CRD leaves open, or that no user writes.
std::optional<std::string_view> type_outside_crd(std::string_view field) {
  if (field == "metadata") return "Metadata";
  if (field == "job") return "InlineJob";
  if (field == "jobSpec") return "JobSpec";
  if (field == "container") return "Container";
  if (field == "pod") return "PodSpec";
  if (field == "claim" || field == "artifactClaim") return "ClaimSpec";
  if (field == "caller") return "";
  if (field == "status") return "";
  return std::nullopt;
}

// Returns the name of the type, which is its path.
std::string_view add_declared(const Schema& schema, const std::string& path, FieldsByType& by_type) {
  if (const auto type = type_outside_crd(schema.name)) return *type;
  if (schema.fields.empty()) return "";
  auto& [type, fields] = *by_type.try_emplace(path).first;
  for (const Schema& field : schema.fields) {
    fields.push_back({field.name, add_declared(field, path + "." + std::string(field.name), by_type)});
  }
  return type;
}

}  // namespace

const std::vector<KnownField>* known_fields(std::string_view type) {
  static const FieldsByType by_type = [] {
    FieldsByType result;
    for (const Type& each : types) result.emplace(each.name, split_fields(each.fields));
    add_declared(flow_schema(), "JobFlow", result);
    return result;
  }();
  const auto found = by_type.find(type);
  return found == by_type.end() ? nullptr : &found->second;
}

}  // namespace jobflow::validate
