apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - operator-rbac.yaml
  - user-rbac.yaml
  - admission-policy.yaml
  - kinds-policy.yaml
  - deployment.yaml
  - webhook.yaml
configurations:
  - image-fields.yaml
labels:
  - pairs:
      app.kubernetes.io/name: jobflow-operator
