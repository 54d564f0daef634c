# The TFJob of Kubeflow's Training Operator 1.x.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobKind
metadata:
  name: tfjobs.kubeflow.org
spec:
  apiVersion: kubeflow.org/v1
  kind: TFJob
  podTemplates: ["spec.tfReplicaSpecs.*.template"]
  # The job succeeds when its Chief does. One that has no Chief cannot give results.
  resultTemplate: spec.tfReplicaSpecs.Chief.template
  # This leaves room for -worker-9999 or -evaluator-0 in a host's name.
  maxNameLength: 51
  running: [{condition: Running}, {condition: Restarting}]
  succeeded: [{condition: Succeeded}]
  failed: [{condition: Failed}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-operator-tfjob
rules:
  - apiGroups: [kubeflow.org]
    resources: [tfjobs]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: jobflow-operator-tfjob
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobflow-operator-tfjob}
subjects:
  - {kind: ServiceAccount, name: jobflow-operator, namespace: jobflow-system}
