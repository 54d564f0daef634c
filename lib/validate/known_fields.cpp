#include "validate/known_fields.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace jobflow::validate {
namespace {

struct Type {
  std::string_view name;
  std::string_view fields;  // "name" or "name:Type", with a space between two
};

// As of Kubernetes 1.36 and JobSet 0.12. A test compares the flow's and template's types with the CRDs.
constexpr auto types = std::to_array<Type>({
    {"Metadata",
     "name generateName namespace labels annotations uid resourceVersion generation creationTimestamp "
     "deletionTimestamp deletionGracePeriodSeconds ownerReferences finalizers managedFields selfLink"},

    {"JobFlow", "apiVersion kind metadata:Metadata spec:FlowSpec status"},
    {"FlowSpec",
     "flows:Step jobRetainPolicy updatePolicy suspend parallelism ttlSecondsAfterFinished managedBy "
     "retryPolicy:RetryPolicy successPolicy:SuccessPolicy failurePolicy:FailurePolicy topologyConstraint:Topology"},
    {"Step",
     "name template job:InlineJob patch:Patch rerun retryPolicy:RetryPolicy topologyConstraint:Topology "
     "dependsOn:DependsOn"},
    {"InlineJob", "apiVersion kind metadata:Metadata spec:JobSpec status"},
    {"Patch", "jobSpec:JobSpec"},
    {"DependsOn", "targets when strategy probe:Probe"},
    {"Probe", "taskStatusList:TaskStatusCheck httpGetList:HttpCheck tcpSocketList:TcpCheck"},
    {"TaskStatusCheck", "taskName phase"},
    {"HttpCheck", "taskName path port httpHeader:NameAndValue"},
    {"TcpCheck", "taskName port"},
    {"NameAndValue", "name value"},
    {"RetryPolicy", "limit backoff:Backoff"},
    {"Backoff", "duration factor maxDuration"},
    {"SuccessPolicy", "operator targets"},
    {"FailurePolicy", "action rules:FailureRule"},
    {"FailureRule", "name targets onReasons action"},
    {"Topology", "packDomain"},

    {"JobTemplate", "apiVersion kind metadata:Metadata spec:VolcanoJobSpec status"},
    {"VolcanoJobSpec",
     "tasks:Task schedulerName queue priorityClassName minAvailable minSuccess maxRetry ttlSecondsAfterFinished "
     "runningEstimate plugins policies:LifecyclePolicy networkTopology:NetworkTopology volumes:JobVolume"},
    {"Task",
     "name replicas minAvailable maxRetry template:PodTemplate policies:LifecyclePolicy topologyPolicy "
     "dependsOn:TaskDependsOn partitionPolicy:PartitionPolicy"},
    {"LifecyclePolicy", "action event events exitCode timeout"},
    {"NetworkTopology", "mode highestTierAllowed highestTierName"},
    {"JobVolume", "mountPath volumeClaimName volumeClaim"},
    {"TaskDependsOn", "name iteration"},
    {"PartitionPolicy", "totalPartitions partitionSize minPartitions networkTopology:NetworkTopology"},

    {"BatchJobSpec",
     "template:PodTemplate parallelism completions completionMode activeDeadlineSeconds backoffLimit "
     "backoffLimitPerIndex maxFailedIndexes podFailurePolicy successPolicy podReplacementPolicy selector "
     "manualSelector ttlSecondsAfterFinished suspend managedBy"},

    {"JobSetSpec",
     "replicatedJobs:ReplicatedJob network:SetNetwork successPolicy:SetSuccessPolicy failurePolicy:SetFailurePolicy "
     "startupPolicy:SetStartupPolicy coordinator:Coordinator volumeClaimPolicies suspend managedBy "
     "ttlSecondsAfterFinished"},
    {"ReplicatedJob", "name groupName replicas template:BatchJobTemplate dependsOn:SetDependsOn"},
    {"BatchJobTemplate", "metadata:Metadata spec:BatchJobSpec"},
    {"SetDependsOn", "name status"},
    {"SetNetwork", "enableDNSHostnames subdomain publishNotReadyAddresses"},
    {"SetSuccessPolicy", "operator targetReplicatedJobs"},
    {"SetFailurePolicy", "maxRestarts restartStrategy rules:SetFailureRule"},
    {"SetFailureRule", "name action onJobFailureReasons onJobFailureMessagePatterns targetReplicatedJobs"},
    {"SetStartupPolicy", "startupPolicyOrder"},
    {"Coordinator", "replicatedJob jobIndex podIndex"},

    {"PodTemplate", "metadata:Metadata spec:PodSpec"},
    {"PodSpec",
     "containers:Container initContainers:Container ephemeralContainers volumes:Volume restartPolicy "
     "activeDeadlineSeconds terminationGracePeriodSeconds nodeName nodeSelector affinity:Affinity "
     "tolerations:Toleration topologySpreadConstraints schedulerName schedulingGates schedulingGroup workloadRef "
     "priority priorityClassName preemptionPolicy overhead resources:Resources resourceClaims runtimeClassName os "
     "serviceAccountName serviceAccount automountServiceAccountToken imagePullSecrets securityContext hostUsers "
     "hostNetwork hostPID hostIPC shareProcessNamespace hostname hostnameOverride setHostnameAsFQDN subdomain "
     "hostAliases dnsPolicy dnsConfig enableServiceLinks readinessGates"},
    {"Affinity", "nodeAffinity podAffinity podAntiAffinity"},
    {"Toleration", "key operator value effect tolerationSeconds"},
    {"Volume",
     "name configMap secret emptyDir hostPath persistentVolumeClaim ephemeral projected downwardAPI csi image nfs "
     "awsElasticBlockStore azureDisk azureFile cephfs cinder fc flexVolume flocker gcePersistentDisk gitRepo glusterfs "
     "iscsi photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos vsphereVolume"},
    {"Container",
     "name image imagePullPolicy command args workingDir env:EnvVar envFrom:EnvSource ports:ContainerPort "
     "resources:Resources resizePolicy restartPolicy restartPolicyRules volumeMounts:VolumeMount volumeDevices "
     "livenessProbe:ContainerProbe readinessProbe:ContainerProbe startupProbe:ContainerProbe lifecycle "
     "securityContext terminationMessagePath terminationMessagePolicy stdin stdinOnce tty"},
    {"EnvVar", "name value valueFrom"},
    {"EnvSource", "prefix configMapRef secretRef"},
    {"ContainerPort", "name containerPort hostPort hostIP protocol"},
    {"Resources", "limits requests claims"},
    {"VolumeMount", "name mountPath subPath subPathExpr readOnly recursiveReadOnly mountPropagation"},
    {"ContainerProbe",
     "exec httpGet tcpSocket grpc initialDelaySeconds periodSeconds timeoutSeconds successThreshold failureThreshold "
     "terminationGracePeriodSeconds"},
});

std::vector<KnownField> split_fields(std::string_view text) {
  std::vector<KnownField> fields;
  while (!text.empty()) {
    const std::string_view word = text.substr(0, text.find(' '));
    const auto colon = word.find(':');
    fields.push_back({word.substr(0, colon), colon == std::string_view::npos ? "" : word.substr(colon + 1)});
    text.remove_prefix(std::min(word.size() + 1, text.size()));
  }
  return fields;
}

}  // namespace

const std::vector<KnownField>* known_fields(std::string_view type) {
  static const auto by_type = [] {
    std::unordered_map<std::string_view, std::vector<KnownField>> result;
    for (const Type& each : types) result.emplace(each.name, split_fields(each.fields));
    return result;
  }();
  const auto found = by_type.find(type);
  return found == by_type.end() ? nullptr : &found->second;
}

}  // namespace jobflow::validate
