# The MPIJob of Kubeflow's MPI Operator. For that of the Training Operator 1.x, the apiVersion is kubeflow.org/v1.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobKind
metadata:
  name: mpijobs.kubeflow.org
spec:
  apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  podTemplates: ["spec.mpiReplicaSpecs.*.template"]
  # The job ends when its Launcher does.
  resultTemplate: spec.mpiReplicaSpecs.Launcher.template
  # This leaves room for -worker-9999 in a host's name.
  maxNameLength: 51
  running: [{condition: Running}]
  succeeded: [{condition: Succeeded}]
  failed: [{condition: Failed}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-operator-mpijob
rules:
  - apiGroups: [kubeflow.org]
    resources: [mpijobs]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: jobflow-operator-mpijob
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobflow-operator-mpijob}
subjects:
  - {kind: ServiceAccount, name: jobflow-operator, namespace: jobflow-system}
