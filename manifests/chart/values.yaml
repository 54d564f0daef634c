image:
  repository: jobflow-operator
  # Empty: the chart's appVersion.
  tag: ""
  pullSecrets: []

# The image that moves artifacts to and from buckets. Empty: that of rclone's makers.
rcloneImage: ""

replicas: 2

# No CPU limit: throttling would delay the renewal of the lease.
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 1Gi}

nodeSelector: {}
tolerations: []

# Runs the flows of only these namespaces, and has rights only there. Empty: all.
namespaces: []

# The kinds beside the built-in ones that steps may run as, each with the operator's rights to it. They are the files of
# files/kinds: mpijob, pytorchjob, rayjob, sparkapplication, tfjob and trainjob.
jobKinds: []

# Whether to install the CRDs under which Volcano's own programs can read flows: true, false, or auto to look for
# Volcano in the cluster. With Volcano, read docs/guides/operating/from-volcano.md first.
besideVolcano: auto

crds:
  # They are upgraded with the release, and kept when it is uninstalled.
  install: true

metrics:
  enabled: true
  # These two need the Prometheus Operator.
  podMonitor: false
  alerts: false
  # A ConfigMap for Grafana's sidecar.
  dashboard: false

# Such as --topology-levels=zone=topology.kubernetes.io/zone.
extraArgs: []
