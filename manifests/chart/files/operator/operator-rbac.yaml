apiVersion: v1
kind: ServiceAccount
metadata:
  name: jobflow-operator
  namespace: jobflow-system
---
# What running flows takes. With --namespace, a RoleBinding to this role in each namespace is enough.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-operator
rules:
  # create is for schedules and sub-flows, patch for those and annotations, and delete for TTLs and history limits.
  - apiGroups: [flow.volcano.sh]
    resources: [jobflows]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [flow.volcano.sh]
    resources: [jobflows/status, jobtemplates/status, cronjobflows/status, artifactstores/status]
    verbs: [patch]
  # The operator sets no finalizer on these, but an owner reference with blockOwnerDeletion needs this.
  - apiGroups: [flow.volcano.sh]
    resources: [jobflows/finalizers, cronjobflows/finalizers]
    verbs: [update]
  - apiGroups: [flow.volcano.sh]
    resources: [jobtemplates, jobflowtemplates, cronjobflows]
    verbs: [list, watch]
  - apiGroups: [flow.volcano.sh]
    resources: [artifactstores]
    verbs: [get, list, watch]
  - apiGroups: [flow.volcano.sh]
    resources: [stepresults]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [flow.volcano.sh]
    resources: [historyentries]
    verbs: [list, watch, create, delete]
  # patch moves a job that waits in one of Kueue's queues to another.
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [batch.volcano.sh]
    resources: [jobs]
    verbs: [get, list, watch, create, delete]
  - apiGroups: [jobset.x-k8s.io]
    resources: [jobsets]
    verbs: [get, list, watch, create, patch, delete]
  # Pods give outputs, the addresses to probe, evictions, and the causes of waits and failures.
  # The verbs beside list and watch are for `runAs: Pod`.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  # For the history, and for an output that is too long for a termination message.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # Only in a namespace where a step with cache, approval or templatePolicy: Follow reads one. Only digests are kept.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch]
  # These say why a job that is late has no pods, or a pod no volume.
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads]
    verbs: [list, watch]
  - apiGroups: [scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [list, watch]
  # For workspaces and artifacts.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, create]
  # These keep the version of a JobTemplate that all items of a step start from.
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, create, delete]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: jobflow-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobflow-operator}
subjects:
  - {kind: ServiceAccount, name: jobflow-operator, namespace: jobflow-system}
---
# What lies outside any namespace: the certificate that the API server expects of the webhook, and the JobKinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-operator-webhook
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [jobflow-operator]
    verbs: [get, patch]
  - apiGroups: [flow.volcano.sh]
    resources: [jobkinds]
    verbs: [list, watch]
  - apiGroups: [flow.volcano.sh]
    resources: [jobkinds/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: jobflow-operator-webhook
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobflow-operator-webhook}
subjects:
  - {kind: ServiceAccount, name: jobflow-operator, namespace: jobflow-system}
---
# The lease and the webhook's certificate. RBAC cannot limit create by name, hence two rules for each.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: jobflow-operator
  namespace: jobflow-system
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [jobflow-operator]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [jobflow-webhook-cert]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: jobflow-operator
  namespace: jobflow-system
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: jobflow-operator}
subjects:
  - {kind: ServiceAccount, name: jobflow-operator, namespace: jobflow-system}
