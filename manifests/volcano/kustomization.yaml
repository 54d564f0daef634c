# Everything, for a cluster with Volcano. Turn off Volcano's jobflow and jobtemplate controllers first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds
  - ../operator
