# The TrainJob of Kubeflow Trainer 2.x. Its pod templates lie in its runtime, so a step can add nothing to its pods.
# No condition says that it runs, so it counts as running unless it is suspended.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobKind
metadata:
  name: trainjobs.trainer.kubeflow.org
spec:
  apiVersion: trainer.kubeflow.org/v1alpha1
  kind: TrainJob
  # It runs as a JobSet of the same name.
  podLabel: jobset.sigs.k8s.io/jobset-name
  # This leaves room for -dataset-initializer-0-0-abcde in a pod's name.
  maxNameLength: 33
  succeeded: [{condition: Complete}]
  failed: [{condition: Failed}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-operator-trainjob
rules:
  - apiGroups: [trainer.kubeflow.org]
    resources: [trainjobs]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: jobflow-operator-trainjob
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobflow-operator-trainjob}
subjects:
  - {kind: ServiceAccount, name: jobflow-operator, namespace: jobflow-system}
