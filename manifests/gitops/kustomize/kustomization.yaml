# List this folder under `components`, so that namePrefix and nameSuffix reach the references of flows.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations:
  - references.yaml
