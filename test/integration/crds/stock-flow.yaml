# Stands in for Volcano's own flow CRDs, in what matters to the operator: they prune the fields that it adds,
# type status.conditions as a map, and put defaults into a patch.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: jobflows.flow.volcano.sh
spec:
  group: flow.volcano.sh
  scope: Namespaced
  names: {kind: JobFlow, plural: jobflows, shortNames: [jf]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                jobRetainPolicy: {type: string, enum: [retain, delete]}
                flows:
                  type: array
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      dependsOn:
                        type: object
                        properties:
                          targets: &names {type: array, items: {type: string}}
                          probe: &open {type: object, x-kubernetes-preserve-unknown-fields: true}
                      patch:
                        type: object
                        properties:
                          jobSpec:
                            <<: *open
                            properties:
                              queue: {type: string, default: default}
                              maxRetry: {type: integer, default: 3}
            status:
              type: object
              properties:
                state:
                  type: object
                  properties:
                    phase: {type: string, enum: [Pending, Running, Succeed, Failed, Terminating]}
                conditions: {type: object, additionalProperties: *open}
                jobStatusList: {type: array, items: *open}
                pendingJobs: *names
                runningJobs: *names
                completedJobs: *names
                failedJobs: *names
                terminatedJobs: *names
                unKnowJobs: *names
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: jobtemplates.flow.volcano.sh
spec:
  group: flow.volcano.sh
  scope: Namespaced
  names: {kind: JobTemplate, plural: jobtemplates, shortNames: [jt]}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
