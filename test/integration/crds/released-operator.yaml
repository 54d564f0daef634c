# `manifests/operator` of release 0.1.0, as kustomize builds it.
# yamllint disable rule:indentation
apiVersion: v1
kind: Namespace
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
  name: jobflow-system
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
  name: jobflow-operator
  namespace: jobflow-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
  name: jobflow-operator
  namespace: jobflow-system
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resourceNames:
  - jobflow-operator
  resources:
  - leases
  verbs:
  - get
  - update
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
- apiGroups:
  - ""
  resourceNames:
  - jobflow-webhook-cert
  resources:
  - secrets
  verbs:
  - get
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
  name: jobflow-edit
rules:
- apiGroups:
  - flow.volcano.sh
  resources:
  - jobflows
  - jobtemplates
  verbs:
  - create
  - update
  - patch
  - delete
  - deletecollection
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
  name: jobflow-operator
rules:
- apiGroups:
  - flow.volcano.sh
  resources:
  - jobflows
  verbs:
  - get
  - list
  - watch
  - patch
  - delete
- apiGroups:
  - flow.volcano.sh
  resources:
  - jobflows/status
  - jobtemplates/status
  verbs:
  - patch
- apiGroups:
  - flow.volcano.sh
  resources:
  - jobflows/finalizers
  verbs:
  - update
- apiGroups:
  - flow.volcano.sh
  resources:
  - jobtemplates
  verbs:
  - list
  - watch
- apiGroups:
  - batch
  - batch.volcano.sh
  resources:
  - jobs
  verbs:
  - get
  - list
  - watch
  - create
  - delete
- apiGroups:
  - jobset.x-k8s.io
  resources:
  - jobsets
  verbs:
  - get
  - list
  - watch
  - create
  - delete
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
  name: jobflow-operator-webhook
rules:
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - jobflow-operator
  resources:
  - validatingwebhookconfigurations
  verbs:
  - get
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
  name: jobflow-view
rules:
- apiGroups:
  - flow.volcano.sh
  resources:
  - jobflows
  - jobflows/status
  - jobtemplates
  - jobtemplates/status
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
  name: jobflow-operator
  namespace: jobflow-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: jobflow-operator
subjects:
- kind: ServiceAccount
  name: jobflow-operator
  namespace: jobflow-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
  name: jobflow-operator
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: jobflow-operator
subjects:
- kind: ServiceAccount
  name: jobflow-operator
  namespace: jobflow-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
  name: jobflow-operator-webhook
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: jobflow-operator-webhook
subjects:
- kind: ServiceAccount
  name: jobflow-operator
  namespace: jobflow-system
---
apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
  name: jobflow-webhook
  namespace: jobflow-system
spec:
  ports:
  - name: https
    port: 443
    targetPort: 9443
  selector:
    app.kubernetes.io/name: jobflow-operator
---
apiVersion: apps/v1
kind: Deployment
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
  name: jobflow-operator
  namespace: jobflow-system
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: jobflow-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: jobflow-operator
    spec:
      containers:
      - args:
        - --leader-elect
        - --health-port=8081
        - --metrics-port=8080
        - --webhook-port=9443
        image: jobflow-operator:0.1.0
        livenessProbe:
          httpGet:
            path: /healthz
            port: health
          periodSeconds: 20
          timeoutSeconds: 5
        name: operator
        ports:
        - containerPort: 8081
          name: health
        - containerPort: 8080
          name: metrics
        - containerPort: 9443
          name: webhook
        readinessProbe:
          httpGet:
            path: /readyz
            port: health
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          limits:
            memory: 1Gi
          requests:
            cpu: 50m
            memory: 64Mi
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop:
            - ALL
          readOnlyRootFilesystem: true
        terminationMessagePolicy: FallbackToLogsOnError
      nodeSelector:
        kubernetes.io/os: linux
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: jobflow-operator
      topologySpreadConstraints:
      - labelSelector:
          matchLabels:
            app.kubernetes.io/name: jobflow-operator
        maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
  name: jobflow-operator
  namespace: jobflow-system
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: jobflow-operator
  unhealthyPodEvictionPolicy: AlwaysAllow
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  labels:
    app.kubernetes.io/name: jobflow-operator
  name: jobflow-operator
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: jobflow-webhook
      namespace: jobflow-system
      path: /validate/jobflows
  failurePolicy: Ignore
  name: jobflows.flow.volcano.sh
  rules:
  - apiGroups:
    - flow.volcano.sh
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - jobflows
  sideEffects: None
  timeoutSeconds: 5
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: jobflow-webhook
      namespace: jobflow-system
      path: /validate/jobtemplates
  failurePolicy: Ignore
  name: jobtemplates.flow.volcano.sh
  rules:
  - apiGroups:
    - flow.volcano.sh
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    resources:
    - jobtemplates
  sideEffects: None
  timeoutSeconds: 5
