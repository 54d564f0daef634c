# These join Kubernetes' view, edit and admin roles. Nobody but the operator may write a status: it holds the record.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [flow.volcano.sh]
    resources:
      [jobflows, jobflows/status, jobtemplates, jobtemplates/status, jobflowtemplates, cronjobflows, stepresults,
       artifactstores]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [flow.volcano.sh]
    resources: [jobflows, jobtemplates, jobflowtemplates, cronjobflows, artifactstores]
    verbs: [create, update, patch, delete, deletecollection]
  # Other flows take a result for the truth, so users may only discard one.
  - apiGroups: [flow.volcano.sh]
    resources: [stepresults, historyentries]
    verbs: [delete, deletecollection]
---
# History holds the ends of logs. Kubernetes' three roles may read pods' logs, and whoever has only jobflow-view may not.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-history
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [flow.volcano.sh]
    resources: [historyentries]
    verbs: [get, list, watch]
---
# A binding in a namespace cannot grant this. A JobKind tells no more than a CRD's schema, which every user may read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: jobflow-view-kinds
rules:
  - apiGroups: [flow.volcano.sh]
    resources: [jobkinds]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: jobflow-view-kinds
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobflow-view-kinds}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
