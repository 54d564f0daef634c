apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: jobkinds.flow.volcano.sh
  # Deleting a CRD deletes all its objects, so no tool may do that when it prunes or uninstalls.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: flow.volcano.sh
  scope: Cluster
  names:
    kind: JobKind
    listKind: JobKindList
    plural: jobkinds
    singular: jobkind
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: API, type: string, jsonPath: .spec.apiVersion}
        - {name: Kind, type: string, jsonPath: .spec.kind}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            A JobKind lets a step's job be a custom resource. It says where that kind has its pod templates, and how
            its status tells that it runs, has succeeded or has failed. The operator also needs the rights to it.
          # The operator and the admission policy both make the plural from the kind, as Kubernetes guesses it.
          x-kubernetes-validations:
            - rule: >-
                self.metadata.name == (self.spec.kind.endsWith('y')
                ? self.spec.kind.lowerAscii().substring(0, size(self.spec.kind) - 1) + 'ies'
                : self.spec.kind.lowerAscii() + (self.spec.kind.endsWith('s') ? 'es' : 's'))
                + '.' + self.spec.apiVersion.split('/')[0]
              message: metadata.name must be the kind's regular plural and its group, as pytorchjobs.kubeflow.org
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata:
              type: object
              properties:
                name: {type: string, maxLength: 253}
            spec:
              description: The kind, and how to read it.
              type: object
              required: [apiVersion, kind, succeeded, failed]
              properties:
                apiVersion:
                  description: The group and version of the custom resource, as kubeflow.org/v1. It must be namespaced.
                  type: string
                  maxLength: 317
                  pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)+/[a-z]([-a-z0-9]*[a-z0-9])?$'
                  x-kubernetes-validations:
                    - rule: "!self.matches('^(batch.volcano.sh|jobset.x-k8s.io|flow.volcano.sh)/')"
                      message: the kinds of this group are built in
                kind:
                  description: Its kind, as PyTorchJob.
                  type: string
                  maxLength: 63
                  pattern: '^[A-Za-z][A-Za-z0-9]*$'
                podTemplates:
                  description: >-
                    The paths of its pod templates, as spec.pytorchReplicaSpecs.*.template. A * stands for every entry
                    of a map or a list. They get a step's env, pod, inputs and labels.
                  type: array
                  maxItems: 16
                  items: &path
                    type: string
                    maxLength: 253
                    pattern: '^spec(\.([-A-Za-z0-9_]+|\*))+$'
                resultTemplate:
                  <<: *path
                  description: >-
                    The path of the one template whose pod ends with the job. A step needs it for script, outputs,
                    outputFiles and artifacts.
                podLabel:
                  description: >-
                    A label in which the kind's controller gives each pod the job's name. It is needed only to find
                    pods that come from no template of podTemplates.
                  type: string
                  maxLength: 317
                  pattern: '^([a-z0-9][-a-z0-9.]*/)?[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$'
                maxNameLength:
                  description: The longest name that the kind's controller can work with. The default is 40.
                  type: integer
                  minimum: 14
                  maximum: 63
                succeeded: &rules
                  description: The job has succeeded if any of these holds.
                  type: array
                  minItems: 1
                  maxItems: 16
                  items:
                    type: object
                    x-kubernetes-validations:
                      - rule: has(self.condition) != has(self.field) && has(self.field) == has(self.values)
                        message: must have either a condition, or a field with its values
                    properties:
                      condition:
                        description: The type of a condition that is True.
                        type: string
                        minLength: 1
                      field:
                        description: The path of a field of the status, as status.jobStatus.
                        type: string
                        maxLength: 253
                        pattern: '^status(\.[-A-Za-z0-9_]+)+$'
                      values:
                        description: The values of that field that count.
                        type: array
                        minItems: 1
                        items: {type: string}
                failed:
                  <<: *rules
                  description: The job has failed if any of these holds. They are asked first.
                running:
                  <<: *rules
                  description: The job runs if any of these holds. Without them, it does as soon as it exists.
            status:
              description: Whether steps can use the kind.
              type: object
              properties:
                conditions:
                  description: Ready, which is false for a kind that is not served or not namespaced.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required: [type, status, reason, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", Unknown]}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
