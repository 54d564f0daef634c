apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - jobflows.yaml
  - jobtemplates.yaml
  - cronjobflows.yaml
  - stepresults.yaml
  - artifactstores.yaml
  - jobflowtemplates.yaml
  - jobkinds.yaml
  - historyentries.yaml
