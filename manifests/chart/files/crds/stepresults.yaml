apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: stepresults.flow.volcano.sh
  # Deleting a CRD deletes all its objects, so no tool may do that when it prunes or uninstalls.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: flow.volcano.sh
  scope: Namespaced
  names:
    kind: StepResult
    listKind: StepResultList
    plural: stepresults
    singular: stepresult
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Flow, type: string, jsonPath: .spec.flow}
        - {name: Step, type: string, jsonPath: .spec.step}
        - {name: Age, type: date, jsonPath: .spec.time}
        - {name: Expires, type: string, jsonPath: .spec.expires}
        - {name: Outputs, type: string, jsonPath: .spec.outputs, priority: 1}
      selectableFields:
        - jsonPath: .spec.flow
        - jsonPath: .spec.step
      schema:
        openAPIV3Schema:
          description: >-
            A StepResult holds what a step with `cache` has made, under that step's key. The operator writes and
            expires it. Delete it to have the step run the next time.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [time, expires]
              properties:
                flow:
                  description: The flow that made it.
                  type: string
                step:
                  description: The step that made it.
                  type: string
                time:
                  description: When the step succeeded.
                  type: string
                  format: date-time
                expires:
                  description: When the operator deletes it.
                  type: string
                  format: date-time
                outputs:
                  description: The step's outputs.
                  type: object
                  additionalProperties: {type: string}
                artifacts:
                  description: The place of each of the step's artifacts.
                  type: object
                  additionalProperties: {type: string}
