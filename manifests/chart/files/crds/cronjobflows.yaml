# The flow in a template is left open here. The webhook, the operator and `kubectl jobflow lint` check it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cronjobflows.flow.volcano.sh
  # Deleting a CRD deletes all its objects, so no tool may do that when it prunes or uninstalls.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: flow.volcano.sh
  scope: Namespaced
  names:
    kind: CronJobFlow
    listKind: CronJobFlowList
    plural: cronjobflows
    singular: cronjobflow
    shortNames: [cjf]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Schedule, type: string, jsonPath: .spec.schedule}
        - {name: Timezone, type: string, jsonPath: .spec.timeZone}
        - {name: Suspend, type: boolean, jsonPath: .spec.suspend}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Last, type: date, jsonPath: .status.lastScheduleTime}
        - {name: Next, type: string, jsonPath: .status.nextScheduleTime}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A CronJobFlow creates a JobFlow at each time of a schedule, and never two for one time.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              type: object
              required: [schedule, flowTemplate]
              properties:
                schedule:
                  description: Five cron fields, such as "30 2 * * mon-fri", or a form such as @daily or @every 90s.
                  type: string
                  maxLength: 1000
                timeZone:
                  description: A zone of the tz database, such as Europe/Paris.
                  type: string
                  default: UTC
                  maxLength: 100
                suspend:
                  description: While true, no flow is created. Flows that exist go on.
                  type: boolean
                  default: false
                startingDeadlineSeconds:
                  description: A time whose flow cannot start within this long is missed.
                  type: integer
                  format: int32
                  minimum: 0
                concurrencyPolicy:
                  description: >-
                    What a time does while an earlier flow runs. Allow starts beside it. Forbid waits, and then runs
                    only the last time. Replace deletes it. Enqueue waits, and runs the times one after another.
                  type: string
                  enum: [Allow, Forbid, Replace, Enqueue]
                  default: Allow
                catchUp:
                  description: How many of the newest missed times still run, under Allow and Enqueue.
                  type: integer
                  default: 1
                  minimum: 0
                  maximum: 1000
                successfulFlowsHistoryLimit:
                  description: How many flows that have succeeded are kept.
                  type: integer
                  format: int32
                  default: 3
                  minimum: 0
                failedFlowsHistoryLimit:
                  description: How many flows that have failed are kept.
                  type: integer
                  format: int32
                  default: 1
                  minimum: 0
                flowTemplate:
                  description: The flow to create. It gets the parameters scheduledTime and scheduledDate.
                  type: object
                  required: [spec]
                  properties:
                    metadata:
                      type: object
                      properties:
                        labels:
                          type: object
                          additionalProperties: {type: string}
                        annotations:
                          type: object
                          additionalProperties: {type: string}
                    spec:
                      description: As in a JobFlow.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
            status:
              type: object
              # kstatus, and so Flux, takes an object with no observedGeneration for ready.
              default: {observedGeneration: -1}
              properties:
                observedGeneration: {type: integer, format: int64}
                active:
                  description: Its flows that have not ended, or still have a live job.
                  type: array
                  items:
                    type: object
                    properties:
                      apiVersion: {type: string}
                      kind: {type: string}
                      namespace: {type: string}
                      name: {type: string}
                      uid: {type: string}
                lastScheduleTime:
                  description: The newest time that has had its flow.
                  type: string
                  format: date-time
                lastSuccessfulTime:
                  description: When a flow of it last succeeded.
                  type: string
                  format: date-time
                recent:
                  description: Its last 30 runs, the newest first. They stay listed after their flows are deleted.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    properties:
                      time: {type: string, format: date-time}
                      flow: {type: string}
                      outcome:
                        description: Running, Succeeded, Failed, or Deleted if the flow went before its end was seen.
                        type: string
                nextScheduleTime:
                  description: Absent while it is suspended or invalid.
                  type: string
                  format: date-time
                conditions:
                  description: Ready is False while the spec is invalid, or the server refuses its flow.
                  type: array
                  items:
                    type: object
                    properties:
                      type: {type: string}
                      status: {type: string}
                      reason: {type: string}
                      message: {type: string}
                      observedGeneration: {type: integer, format: int64}
                      lastTransitionTime: {type: string, format: date-time}
                record:
                  description: The operator's own. Do not edit it.
                  type: object
                  properties:
                    timetable: {type: string}
                    since: {type: string, format: date-time}
