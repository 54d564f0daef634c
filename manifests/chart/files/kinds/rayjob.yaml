# The RayJob of KubeRay. The entrypoint runs on the head, whose pod outlives it, so there is no resultTemplate.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobKind
metadata:
  name: rayjobs.ray.io
spec:
  apiVersion: ray.io/v1
  kind: RayJob
  podTemplates:
    - spec.rayClusterSpec.headGroupSpec.template
    - spec.rayClusterSpec.workerGroupSpecs.*.template
    - spec.submitterPodTemplate
  # KubeRay refuses a longer one.
  maxNameLength: 47
  running: [{field: status.jobDeploymentStatus, values: [Running]}]
  succeeded: [{field: status.jobDeploymentStatus, values: [Complete]}]
  # A jobStatus of FAILED is not final, since KubeRay may retry. A job that was stopped is Complete too.
  failed:
    - {field: status.jobDeploymentStatus, values: [Failed, ValidationFailed]}
    - {field: status.jobStatus, values: [STOPPED]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-operator-rayjob
rules:
  - apiGroups: [ray.io]
    resources: [rayjobs]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: jobflow-operator-rayjob
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobflow-operator-rayjob}
subjects:
  - {kind: ServiceAccount, name: jobflow-operator, namespace: jobflow-system}
