# A superset of Volcano's JobFlow. Volcano's own fields are never checked more strictly than Volcano checks them,
# so that stored flows stay editable; the operator reports what the schema lets through.
# The operator is built with this file, and reads from it the fields, their defaults, bounds and words.
# Nothing inside a list has a default: kubectl apply and Argo CD compare a list whole, and would always find it changed.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: jobflows.flow.volcano.sh
  # Deleting a CRD deletes all its objects, so no tool may do that when it prunes or uninstalls.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: flow.volcano.sh
  scope: Namespaced
  names:
    kind: JobFlow
    listKind: JobFlowList
    plural: jobflows
    singular: jobflow
    shortNames: [jf]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      selectableFields:
        - jsonPath: .status.state.phase
      additionalPrinterColumns:
        - {name: Phase, type: string, jsonPath: .status.state.phase}
        - {name: Progress, type: string, jsonPath: .status.progress}
        - {name: Planned, type: string, jsonPath: '.status.conditions[?(@.type=="Planned")].status'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: >-
            A JobFlow runs jobs in dependency order. Its spec is live: after an edit, the operator keeps what is
            still valid and runs exactly what is not.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The steps, and the policies that govern them.
              type: object
              x-kubernetes-validations:
                - rule: >-
                    has(self.managedBy) == has(oldSelf.managedBy) &&
                    (!has(self.managedBy) || self.managedBy == oldSelf.managedBy)
                  fieldPath: .managedBy
                  message: field is immutable
              properties:
                flows:
                  description: The steps of the flow. Their order means nothing.
                  type: array
                  maxItems: 5000
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    required: [name]
                    x-kubernetes-validations:
                      - rule: '!has(self.template) || !has(self.job)'
                        fieldPath: .job
                        reason: FieldValueForbidden
                        message: may not be set together with template
                    properties:
                      name:
                        description: Unique in the flow. The step's first job is named <flow>-<step>.
                        type: string
                        minLength: 1
                      template:
                        description: The JobTemplate to run, in the flow's namespace. Defaults to the step's name.
                        type: string
                        maxLength: 253
                        pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
                      job:
                        description: >-
                          A job to run instead of a template: a batch/v1 Job, a Volcano Job, a JobSet or a kind that a
                          JobKind describes, with its apiVersion, kind and spec, and optionally labels and annotations.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      flow:
                        description: >-
                          Runs a child JobFlow as the step's job. The child's outputs and artifacts are the step's.
                          If only this field changes, the child is edited in place and reruns only what is stale.
                        type: object
                        properties:
                          template:
                            description: The JobFlowTemplate to run, in the flow's namespace.
                            type: string
                          spec:
                            description: The spec of a flow, in place of a template. Its references are the child's own.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          params:
                            description: Values for the child's parameters. One that is a whole reference keeps its type.
                            type: object
                            maxProperties: 256
                            additionalProperties: {x-kubernetes-preserve-unknown-fields: true}
                          inputs:
                            description: Artifacts for the child, by the name under which it uses each as $(inputs.NAME).
                            type: object
                            maxProperties: 64
                            additionalProperties: {type: string}
                      runAs: &runAs
                        description: >-
                          Whether a step that is one container runs as a batch/v1 Job or as a bare Pod, which starts
                          sooner. It applies to new attempts, and reruns nothing. The default is the flow's, or Job.
                        type: string
                        enum: [Job, Pod]
                      locks:
                        description: >-
                          An attempt starts only when it can take all these locks, and holds them until its pods have
                          stopped. They hold across the flows of the namespace. Changing them reruns nothing.
                        type: array
                        maxItems: 16
                        items:
                          type: object
                          required: [name]
                          properties:
                            name:
                              description: The lock's name, which may hold references.
                              type: string
                            limit:
                              description: How many may hold it at once; 1 if unset. Where steps differ, the lowest counts.
                              type: integer
                              format: int32
                              minimum: 1
                      patch:
                        description: Changes to the template, for this step alone.
                        type: object
                        properties:
                          jobSpec:
                            description: >-
                              Merged over the template's spec. Objects merge; lists whose items have a name merge by
                              it, and volume mounts by mountPath; other lists are replaced.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                      container:
                        description: >-
                          Merged over the first container of each task. Without a template or a job it is the whole
                          step, needs an image, and runs as a batch/v1 Job of one pod.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      script:
                        description: >-
                          The text of a program, up to 128 KiB, which the first container runs as a file: with the
                          command of the step's own container, or else by its #! line or /bin/sh -e. Nothing is
                          substituted in it, so values reach it through env.
                        type: string
                      env: &env
                        description: Variables for every container and init container.
                        type: object
                        additionalProperties: &scalar {x-kubernetes-preserve-unknown-fields: true}
                      pod: &pod
                        description: Part of a pod spec, merged over that of every pod.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      labels: &labels
                        description: Labels for the jobs and their pods. Changing them reruns nothing.
                        type: object
                        additionalProperties: {type: string}
                      annotations: &annotations
                        <<: *labels
                        description: Annotations for the jobs and their pods. Changing them reruns nothing.
                      outputs:
                        description: >-
                          The names of the values that the step writes to the file $JOBFLOW_OUTPUTS, as name=value
                          lines or one JSON object. Other steps refer to them as $(steps.STEP.outputs.NAME), or as
                          $(steps.STEP.outputs.NAME:-DEFAULT) if they can start without them.
                        type: array
                        maxItems: 64
                        items: {type: string}
                      outputFiles: &texts
                        description: >-
                          Outputs that are read from files once the command has succeeded: the path of each, by its
                          name. /dev/stdout is what the command printed. A value may have 256 KiB.
                        type: object
                        maxProperties: 64
                        additionalProperties: {type: string}
                      artifacts:
                        <<: *texts
                        description: >-
                          The folders that the step makes: the path of each, by its name. Each attempt finds an empty
                          folder there, which becomes the artifact of its run if it succeeds.
                      inputs:
                        <<: *texts
                        description: >-
                          The artifacts that the step reads, each as $(steps.STEP.artifacts.NAME), by the path at which
                          it finds them. One that ends in :-) is left out if it was never made.
                      if:
                        description: Conditions that must all hold when the step would start. Otherwise it is skipped.
                        type: array
                        items:
                          type: object
                          required: [value, operator, values]
                          properties:
                            value:
                              <<: *scalar
                              description: What is compared, usually a reference.
                            operator:
                              description: In and NotIn compare texts, and the others numbers.
                              type: string
                              enum: [In, NotIn, Gt, Ge, Lt, Le]
                            values:
                              description: What it is compared with. One number for Gt, Ge, Lt and Le.
                              type: array
                              items: *scalar
                      forEach:
                        description: >-
                          Runs the step once for each item, whose values it gets as $(item.NAME). It needs one of
                          matrix, items, count and of. Each list, and the count, can be a reference to a parameter or
                          to an output that holds JSON.
                        type: object
                        properties:
                          matrix:
                            description: Lists of values, by name. Each combination is an item.
                            type: object
                            additionalProperties: *scalar
                          items:
                            <<: *scalar
                            description: A list of objects. A plain value stands for an object with the name value.
                          count:
                            <<: *scalar
                            description: How many items there are. Each has an index, from 0.
                          of:
                            description: A step whose items this one has too. Each waits only for its twin there.
                            type: string
                          parallelism:
                            description: How many of its jobs may be live at once; if unset 500, or 20 child flows.
                            type: integer
                            format: int32
                            minimum: 1
                          maxFailures:
                            description: How many items may fail without failing the step.
                            type: integer
                            format: int32
                            minimum: 0
                          rerunItems:
                            description: >-
                              A counter like rerun for single items, by their values as the status shows them. It counts
                              where it is above the step's own.
                            type: object
                            additionalProperties: {type: integer, format: int32, minimum: 0}
                      retry:
                        description: >-
                          Raising this number runs again only what has failed, the step or some of its items, with the
                          descendants. Lowering or removing it does nothing.
                        type: integer
                        format: int32
                        minimum: 0
                      rerun:
                        description: >-
                          Raising this number runs the step and its descendants again. Lowering or removing it does
                          nothing.
                        type: integer
                        format: int32
                        minimum: 0
                      retryPolicy:
                        description: Overrides the flow's retryPolicy, field by field.
                        type: object
                        properties:
                          limit: &limit
                            description: How many times a failed job is tried again before its step fails for good.
                            type: integer
                            format: int32
                            minimum: 0
                          backoff:
                            description: The wait before each retry.
                            type: object
                            properties:
                              duration: &duration
                                description: The wait before the first retry, such as 10s or 1m30s.
                                type: string
                                pattern: '^(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$'
                              factor: &factor
                                description: Each wait is this many times as long as the one before.
                                type: number
                                minimum: 1
                              maxDuration: &maxDuration
                                <<: *duration
                                description: The longest wait, such as 5m.
                      timeout:
                        <<: *duration
                        description: >-
                          An attempt is cancelled, and fails with TimedOut, this long after it was first seen Running.
                          A return to a queue resets the clock.
                      pendingTimeout:
                        <<: *duration
                        description: >-
                          An attempt that has never been Running is cancelled, and fails with PendingTimedOut, this
                          long after its job was created.
                      finally:
                        description: >-
                          The step runs once all other steps have ended, however the flow went, and again after any of
                          them does. It can refer to $(flow.outcome) and $(flow.failedSteps).
                        type: boolean
                      approval:
                        description: >-
                          With Required, the step starts only once the flow's annotation flow.volcano.sh/approved holds
                          the token that its status shows. `kubectl jobflow approve` adds it.
                        type: string
                        enum: [NotRequired, Required]
                      cache:
                        description: >-
                          Declares that the step's result depends only on its job and on what its targets made. The
                          result is then stored as a StepResult, and any flow of the namespace can reuse it.
                        type: object
                        required: [maxAge]
                        properties:
                          maxAge:
                            description: How old a result may be for this step, and how long its own is kept, as 168h.
                            type: string
                      topologyConstraint:
                        description: Keeps this step's pods together. Immutable once the step has started.
                        type: object
                        required: [packDomain]
                        properties:
                          packDomain: &packDomain
                            description: >-
                              The kind of domain that the pods share. The operator's --topology-levels flag maps it
                              to a node label. A step's domain is equal to or narrower than its flow's.
                            type: string
                            enum: [region, zone, datacenter, block, rack, host, numa]
                      dependsOn:
                        description: What the step waits for, beside the steps that its references name.
                        type: object
                        properties:
                          targets:
                            description: The names of the steps to wait for.
                            type: array
                            items: {type: string}
                          when:
                            description: >-
                              The state to wait for. Finished is any end, a skip or cancellation included. Running
                              also holds once the target has succeeded. Defaults to Succeeded.
                            type: string
                            enum: [Succeeded, Failed, Finished, Running]
                          strategy:
                            description: Whether all targets must reach that state, or any one. Defaults to All.
                            type: string
                            enum: [All, Any]
                          probe:
                            description: >-
                              Starts the step while its targets still run, once every check passes. A probe also
                              holds once the target has succeeded.
                            type: object
                            properties:
                              taskStatusList:
                                description: Checks on the phase of the targets' pods.
                                type: array
                                items:
                                  type: object
                                  properties:
                                    taskName: &taskName
                                      description: The task of the target's job whose pods are checked.
                                      type: string
                                      maxLength: 253
                                    phase:
                                      description: The pod phase to wait for, such as Running.
                                      type: string
                                      maxLength: 63
                              httpGetList:
                                description: HTTP requests to the targets' pod IPs. No redirect is followed.
                                type: array
                                items:
                                  type: object
                                  properties:
                                    taskName: *taskName
                                    path:
                                      description: The path to request.
                                      type: string
                                    port: &port
                                      description: The pod's port.
                                      type: integer
                                      minimum: 0
                                      maximum: 65535
                                    httpHeader:
                                      description: A header to send with the request.
                                      type: object
                                      required: [name, value]
                                      properties:
                                        name: {type: string}
                                        value: {type: string}
                              tcpSocketList:
                                description: TCP connections to the targets' pod IPs.
                                type: array
                                items:
                                  type: object
                                  required: [port]
                                  properties:
                                    taskName: *taskName
                                    port: *port
                params:
                  description: >-
                    Values that steps refer to as $(params.NAME): texts, numbers, booleans, or lists of those or of flat
                    objects. Changing one reruns the steps that use it.
                  type: object
                  maxProperties: 256
                  additionalProperties: *scalar
                env: *env
                pod: *pod
                labels: *labels
                annotations: *annotations
                workspace:
                  description: A volume in every container and init container. It needs a claimName or a claim.
                  type: object
                  required: [mountPath]
                  properties:
                    mountPath:
                      description: Where the containers find it.
                      type: string
                    claimName:
                      description: A PersistentVolumeClaim that exists.
                      type: string
                    readOnly:
                      description: >-
                        Mounts the volume for reading only, which lets steps with cache reuse the results of other
                        flows and of older attempts.
                      type: boolean
                    claim:
                      description: >-
                        The spec of a PersistentVolumeClaim that the operator creates as <flow>-workspace, and that is
                        deleted with the flow. Immutable.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-validations:
                        - {rule: self == oldSelf, message: field is immutable}
                outputs:
                  description: >-
                    The values that the flow hands to its caller, by name. Each is a text with references. The status
                    shows them once the flow has succeeded.
                  type: object
                  maxProperties: 32
                  additionalProperties: *scalar
                artifacts:
                  description: The artifacts that the flow hands to its caller, each as $(steps.STEP.artifacts.NAME).
                  type: object
                  maxProperties: 32
                  additionalProperties: {type: string}
                caller:
                  description: What a parent tells its child flow. Only the operator writes it.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                runAs:
                  <<: *runAs
                  description: Whether the steps that are one container run as batch/v1 Jobs, the default, or as bare Pods.
                history:
                  description: What stays of the flow once the operator has deleted it.
                  type: object
                  properties:
                    keepFor:
                      <<: *duration
                      description: >-
                        How long the flow's history stays after its TTL or its schedule has deleted it. If unset, that
                        of a failed flow stays for 168h, and that of any other goes with it. 0s keeps none.
                artifactStore:
                  description: >-
                    The ArtifactStore that keeps the flow's artifacts. Without it, the store named default is used, or
                    else a claim of the flow's own. A flow keeps the store that it began with.
                  type: string
                artifactClaim:
                  description: >-
                    Gives the flow a claim of its own for its artifacts, with this spec laid over the default: 10Gi of
                    the default class, ReadWriteOnce. The claim is deleted with the flow. Immutable.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-validations:
                    - {rule: self == oldSelf, message: field is immutable}
                templatePolicy:
                  description: >-
                    What a change of a JobTemplate or a ConfigMap does. Under Pin, the default, only later attempts see
                    it, and the items of a step all keep the template that the first of them used. Under Follow it is
                    an edit of each step that uses it.
                  type: string
                  enum: [Pin, Follow]
                jobRetainPolicy:
                  description: >-
                    Whether the jobs are kept, or deleted once the flow has succeeded. Under deleteSucceeded, each job
                    that has succeeded is deleted as soon as its result is stored.
                  type: string
                  enum: [retain, delete, deleteSucceeded]
                  default: retain
                updatePolicy:
                  description: >-
                    What an edit does to steps that have started. Rerun runs them again with their descendants,
                    KeepStarted only marks them outdated, and Reject refuses the edit. Raising rerun, or changing a
                    failed step, reruns under every policy.
                  type: string
                  enum: [Rerun, KeepStarted, Reject]
                  default: Rerun
                suspend:
                  description: While true, nothing is started, and only stop and timeouts cancel. Running jobs go on.
                  type: boolean
                  default: false
                stop:
                  description: >-
                    While true, running jobs are cancelled and waiting steps skipped, except handlers, and the flow ends
                    Failed. Taking it back lets those steps run after all.
                  type: boolean
                timeout:
                  <<: *duration
                  description: >-
                    The flow is stopped this long after it started or was last reopened. Raising it, or a rerun,
                    reopens the flow.
                parallelism:
                  description: >-
                    The most steps that have a live job at one time; no limit if unset. Steps that wait for a running
                    target or a probe are exempt.
                  type: integer
                  format: int32
                  minimum: 1
                ttlSecondsAfterFinished:
                  description: >-
                    The flow is deleted this long after it has ended and its last job has stopped; never if unset.
                    If Flux or Argo CD manages the flow, only its jobs are deleted.
                  type: integer
                  format: int32
                  minimum: 0
                managedBy:
                  description: >-
                    The controller that runs this flow, as a domain-prefixed path. The operator leaves the flow alone
                    unless this is unset or flow.volcano.sh/operator. Immutable.
                  type: string
                  maxLength: 63
                  pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[-A-Za-z0-9/._~%!$&'()*+,;=:]+$"
                retryPolicy:
                  description: How failed jobs are tried again. A step can override it.
                  type: object
                  properties:
                    limit: {<<: *limit, default: 0}
                    backoff:
                      description: The wait before each retry.
                      type: object
                      default: {}
                      properties:
                        duration: {<<: *duration, default: 10s}
                        factor: {<<: *factor, default: 2}
                        maxDuration: {<<: *maxDuration, default: 5m}
                successPolicy:
                  description: >-
                    When the flow has succeeded. Jobs that still run are then cancelled and waiting steps skipped,
                    except handlers: finally steps, steps that wait for Failed or Finished, and those that follow them.
                  type: object
                  properties:
                    operator:
                      description: Whether all targets must succeed, or any one.
                      type: string
                      enum: [All, Any]
                      default: All
                    targets:
                      description: The steps that count; every step if empty.
                      type: array
                      maxItems: 5000
                      items: {type: string}
                failurePolicy:
                  description: What a failed job means for its step and for the flow.
                  type: object
                  properties:
                    action:
                      description: >-
                        What happens once a step has failed for good. Stop skips what has not started, except
                        handlers. Cancel also cancels running jobs. Continue first runs all that does not depend on
                        the failure.
                      type: string
                      enum: [Stop, Continue, Cancel]
                      default: Stop
                    rules:
                      description: Exceptions for some steps or reasons. The first rule that matches wins.
                      type: array
                      maxItems: 5000
                      items:
                        type: object
                        required: [action]
                        properties:
                          name:
                            description: Unique among the rules. Defaults to failurePolicyRule<index>.
                            type: string
                            maxLength: 128
                            pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$'
                          targets:
                            description: The steps that the rule applies to; all if empty.
                            type: array
                            maxItems: 5000
                            items: {type: string}
                          onReasons:
                            description: The reasons for failure that the rule applies to; all if empty.
                            type: array
                            items:
                              type: string
                              enum:
                                - BackoffLimitExceeded
                                - DeadlineExceeded
                                - FailedIndexes
                                - MaxFailedIndexesExceeded
                                - PodFailurePolicy
                                - Terminated
                                - JobDeleted
                                - JobFailed
                                - OutputMissing
                                - OutputTooLarge
                                - InvalidValue
                                - ArtifactMissing
                                - ArtifactStoreNotWritable
                                - ArtifactTransferFailed
                                - TimedOut
                                - PendingTimedOut
                                - Deactivated
                                - OOMKilled
                                - Disrupted
                                - Unschedulable
                                - ImagePullBackOff
                                - InvalidImageName
                                - CreateContainerConfigError
                                - CrashLoopBackOff
                                - FailedCreate
                                - FailedMount
                                - FailedCreatePodSandBox
                          onExitCodes:
                            description: The exit codes of the failed container that the rule applies to; all if empty.
                            type: array
                            maxItems: 255
                            items: {type: integer, format: int32}
                          action:
                            description: >-
                              Retry follows the retryPolicy, RetryUncounted retries without using up its limit, Fail
                              fails the step at once, and Ignore counts it as succeeded.
                            type: string
                            enum: [Retry, RetryUncounted, Fail, Ignore]
                topologyConstraint:
                  description: Keeps the pods of all steps together. Immutable once the flow has started.
                  type: object
                  required: [packDomain]
                  properties:
                    packDomain: *packDomain
            status:
              description: What has run and what is running. A very large flow sheds detail here, never its record.
              type: object
              # kstatus, and so Flux, takes an object with no observedGeneration for done.
              default: {observedGeneration: -1}
              properties:
                observedGeneration:
                  description: The generation of the spec that this status describes; -1 until the first is written.
                  type: integer
                  format: int64
                state:
                  description: The state of the flow as a whole.
                  type: object
                  properties:
                    phase:
                      description: Pending, Running, Succeed or Failed. An edit can reopen a flow that has ended.
                      type: string
                      enum: [Pending, Running, Succeed, Failed, Terminating]
                    conditions: &conditions
                      description: The standard conditions, on a cluster where Volcano's programs read flows.
                      type: array
                      x-kubernetes-list-type: atomic
                      items:
                        type: object
                        required: [type, status, reason, lastTransitionTime]
                        properties:
                          type: {type: string, maxLength: 316}
                          status: {type: string, enum: ["True", "False", Unknown]}
                          reason: {type: string, maxLength: 1024}
                          message: {type: string, maxLength: 32768}
                          observedGeneration: {type: integer, format: int64}
                          lastTransitionTime: {type: string, format: date-time}
                progress:
                  description: How many of the steps are done, such as 2/5.
                  type: string
                startTime:
                  description: When the flow started.
                  type: string
                  format: date-time
                completionTime:
                  description: When the flow ended.
                  type: string
                  format: date-time
                conditions:
                  <<: *conditions
                  description: Planned, Complete, Failed, Suspended, Blocked, Reconciling and Stalled.
                steps:
                  description: The state of each step.
                  type: array
                  x-kubernetes-list-type: atomic
                  items:
                    type: object
                    properties:
                      name:
                        description: The step's name.
                        type: string
                      state:
                        description: Waiting, Blocked, Pending, Running, Succeeded, Failed, Skipped or Cancelled.
                        type: string
                      job:
                        description: The name of the job of the current attempt.
                        type: string
                      attempt:
                        description: The number of the current attempt. It is never reused.
                        type: integer
                      reason:
                        description: Why the step is in its state, in one word.
                        type: string
                      message:
                        description: Why the step is in its state, in a sentence.
                        type: string
                      exitCode:
                        description: Of the container that failed the latest attempt, if its pod was left.
                        type: integer
                      approval:
                        description: The token that lets the step start, while it waits for approval.
                        type: string
                      outdated:
                        description: The step ran under an older spec, and that run was kept, as under KeepStarted.
                        type: boolean
                      templateChanged:
                        description: The step's JobTemplate or one of its ConfigMaps has changed since this attempt began.
                        type: boolean
                      outputs:
                        description: The values that the step gave.
                        type: object
                        additionalProperties: {type: string}
                      artifacts: &places
                        description: The place of each artifact that it made, as a URL.
                        type: object
                        additionalProperties: {type: string}
                      items:
                        description: Of a step with forEach.
                        type: object
                        properties:
                          total: {description: How many items the step has., type: integer}
                          succeeded: {description: How many have succeeded., type: integer}
                          failed: {description: How many have failed., type: integer}
                          running: {description: How many have a live job., type: integer}
                          skipped: {description: How many were skipped or cancelled., type: integer}
                          list:
                            description: Every item of a small step. Of a large one, some that have failed or are running.
                            type: array
                            x-kubernetes-list-type: atomic
                            items:
                              type: object
                              properties:
                                item: {description: 'Its values, such as rate=0.1,size=small.', type: string}
                                state: {description: As that of a step., type: string}
                                job: {description: The name of the job of the current attempt., type: string}
                                attempt: {description: The number of the current attempt., type: integer}
                                reason: {description: 'Why it is in its state, in one word.', type: string}
                                message: {description: 'Why it is in its state, in a sentence.', type: string}
                                exitCode: {description: Of the container that failed the latest attempt., type: integer}
                                outdated: {description: 'It ran under an older spec, and that run was kept.', type: boolean}
                                templateChanged: {description: The JobTemplate has changed since., type: boolean}
                                outputs:
                                  description: The values that it gave.
                                  type: object
                                  additionalProperties: {type: string}
                                artifacts: *places
                      startTime:
                        description: When the current attempt started.
                        type: string
                        format: date-time
                      completionTime:
                        description: When the current attempt ended.
                        type: string
                        format: date-time
                      definition:
                        description: The hash of the definition that the run started with.
                        type: string
                      after:
                        description: Only in a record of format 1. The runs of other steps that this run started after.
                        type: string
                      run:
                        description: Only in a record of format 1. Identifies the run, which is an attempt and its retries.
                        type: integer
                      retries:
                        description: How many retries the run has used.
                        type: integer
                      rerun:
                        description: The highest value of the step's rerun field that has been seen.
                        type: integer
                      record:
                        description: Only in a record of format 1. The rest of the operator's record of this step.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                outputs:
                  description: The values that the flow hands to its caller, once it has succeeded.
                  type: object
                  additionalProperties: {type: string}
                artifacts:
                  <<: *places
                  description: The places of the artifacts that it hands to its caller, once it has succeeded.
                record:
                  description: The operator's record of what has run. Do not edit it.
                  type: object
                  x-kubernetes-map-type: atomic
                  x-kubernetes-preserve-unknown-fields: true
                usesAdditions:
                  description: The spec uses fields that Volcano's stock CRD lacks, so the flow will not run under that CRD.
                  type: boolean
                pendingJobs: &jobNames
                  description: The current jobs that have not started to run.
                  type: array
                  items: {type: string}
                runningJobs: {<<: *jobNames, description: The current jobs that are running.}
                completedJobs: {<<: *jobNames, description: The current jobs that have completed.}
                failedJobs: {<<: *jobNames, description: The current jobs that have failed.}
                terminatedJobs: {<<: *jobNames, description: The current jobs that were terminated.}
                unKnowJobs: {<<: *jobNames, description: The current jobs in any other phase.}
                jobStatusList:
                  description: The phase and history of each current job, in Volcano's form.
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      state: {type: string}
                      startTimestamp: {type: string, format: date-time}
                      endTimestamp: {type: string, format: date-time}
                      restartCount: {type: integer, format: int32, minimum: 0}
                      runningHistories:
                        type: array
                        items:
                          type: object
                          properties:
                            state: {type: string}
                            startTimestamp: {type: string, format: date-time}
                            endTimestamp: {type: string, format: date-time}
