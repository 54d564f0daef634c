# The flow's spec is left open here. The webhook, the operator and `kubectl jobflow lint` check it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: jobflowtemplates.flow.volcano.sh
  # Deleting a CRD deletes all its objects, so no tool may do that when it prunes or uninstalls.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: flow.volcano.sh
  scope: Namespaced
  names:
    kind: JobFlowTemplate
    listKind: JobFlowTemplateList
    plural: jobflowtemplates
    singular: jobflowtemplate
    shortNames: [jft]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Required, type: string, jsonPath: .spec.requiredParams}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            A JobFlowTemplate has the spec of a JobFlow, and never runs by itself. A step runs it as a sub-flow, and
            `kubectl jobflow run --from` starts a flow from it.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The spec of a JobFlow, and requiredParams.
              type: object
              x-kubernetes-preserve-unknown-fields: true
              properties:
                requiredParams:
                  description: The parameters that have no default, so that each caller has to give them.
                  type: array
                  maxItems: 256
                  items: {type: string}
