apiVersion: apps/v1
kind: Deployment
metadata:
  name: jobflow-operator
  namespace: jobflow-system
spec:
  # One leads; the other keeps warm caches. Both serve the webhook.
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: jobflow-operator
  template:
    metadata:
      labels: *labels
      annotations:
        # Steps' pods copy the helper from the operator's own image. image-fields.yaml lets kustomize set both names.
        flow.volcano.sh/helper-image: jobflow-operator:0.3.0
    spec:
      serviceAccountName: jobflow-operator
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: jobflow-operator:0.3.0
          env:
            - name: HELPER_IMAGE
              valueFrom:
                fieldRef: {fieldPath: "metadata.annotations['flow.volcano.sh/helper-image']"}
          args:
            - --helper-image=$(HELPER_IMAGE)
            - --leader-elect
            - --health-port=8081
            - --metrics-port=8080
            - --webhook-port=9443
          ports:
            - {name: health, containerPort: 8081}
            - {name: metrics, containerPort: 8080}
            - {name: webhook, containerPort: 9443}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            # No CPU limit: throttling would delay the renewal of the lease.
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: jobflow-operator
  namespace: jobflow-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: jobflow-operator
