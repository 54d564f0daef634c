# Everything, for a cluster without Volcano. Beside Volcano, use ../volcano.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../crds
  - ../operator
