apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
# Only the API server's certificate opens the kubelet's port.
authentication:
  x509: {clientCAFile: /mnt/ca.crt}
  webhook: {enabled: false}
authorization: {mode: AlwaysAllow}
# An image that was collected could not be pulled again.
imageGCHighThresholdPercent: 100
