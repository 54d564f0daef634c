# The SparkApplication of Kubeflow's Spark Operator. A step's env, pod and outputs reach only the templates that the
# application has, whose containers are named spark-kubernetes-driver and spark-kubernetes-executor.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobKind
metadata:
  name: sparkapplications.sparkoperator.k8s.io
spec:
  apiVersion: sparkoperator.k8s.io/v1beta2
  kind: SparkApplication
  podTemplates: [spec.driver.template, spec.executor.template]
  resultTemplate: spec.driver.template
  # The templates are optional, and every pod has this label.
  podLabel: sparkoperator.k8s.io/app-name
  # This leaves room for -driver in a host's name.
  maxNameLength: 56
  running: [{field: status.applicationState.state, values: [RUNNING, SUCCEEDING, FAILING]}]
  succeeded: [{field: status.applicationState.state, values: [COMPLETED]}]
  # SUBMISSION_FAILED is not final: a new submission or FAILED follows.
  failed: [{field: status.applicationState.state, values: [FAILED]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-operator-sparkapplication
rules:
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications]
    verbs: [get, list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: jobflow-operator-sparkapplication
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobflow-operator-sparkapplication}
subjects:
  - {kind: ServiceAccount, name: jobflow-operator, namespace: jobflow-system}
