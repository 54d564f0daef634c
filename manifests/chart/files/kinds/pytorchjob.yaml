# The PyTorchJob of Kubeflow's Training Operator 1.x.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobKind
metadata:
  name: pytorchjobs.kubeflow.org
spec:
  apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  podTemplates: ["spec.pytorchReplicaSpecs.*.template"]
  # The job succeeds when its Master does. One that has only Workers cannot give results.
  resultTemplate: spec.pytorchReplicaSpecs.Master.template
  # This leaves room for -worker-9999 in a host's name.
  maxNameLength: 51
  running: [{condition: Running}, {condition: Restarting}]
  succeeded: [{condition: Succeeded}]
  failed: [{condition: Failed}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-operator-pytorchjob
rules:
  - apiGroups: [kubeflow.org]
    resources: [pytorchjobs]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: jobflow-operator-pytorchjob
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobflow-operator-pytorchjob}
subjects:
  - {kind: ServiceAccount, name: jobflow-operator, namespace: jobflow-system}
