# Volcano's JobTemplate. Pod templates and claims are left open, which keeps the CRD small and lets new pod fields
# through; the API server checks them when the job is created.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: jobtemplates.flow.volcano.sh
  # Deleting a CRD deletes all its objects, so no tool may do that when it prunes or uninstalls.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: flow.volcano.sh
  scope: Namespaced
  names:
    kind: JobTemplate
    listKind: JobTemplateList
    plural: jobtemplates
    singular: jobtemplate
    shortNames: [jt]
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      schema:
        openAPIV3Schema:
          description: >-
            A JobTemplate describes a job that the steps of JobFlows can run. It becomes a Volcano Job where the
            cluster serves that kind, and a batch/v1 Job elsewhere. A flow's `templatePolicy` says whether an edit
            reruns the steps that have used it.
          type: object
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The spec of a Volcano Job.
              type: object
              properties:
                schedulerName:
                  description: The scheduler of the job's pods. For a batch/v1 Job, the value volcano is dropped.
                  type: string
                  maxLength: 63
                queue:
                  description: The Volcano queue. Dropped for a batch/v1 Job.
                  type: string
                  maxLength: 253
                  default: default
                priorityClassName:
                  description: The priority class of the job.
                  type: string
                  maxLength: 253
                minAvailable: &count
                  description: The fewest pods that must be able to run for any to be scheduled.
                  type: integer
                  format: int32
                  minimum: 0
                minSuccess: {<<: *count, minimum: 1, description: The job completes once this many pods succeed.}
                maxRetry: {<<: *count, default: 3, description: How often the job restarts before it fails.}
                ttlSecondsAfterFinished:
                  <<: *count
                  description: The job is deleted this long after it ends, once its flow has recorded the result.
                runningEstimate:
                  description: How long the job is expected to run, as a hint to Volcano's scheduler.
                  type: string
                plugins:
                  description: Volcano's job plugins, such as svc, ssh and env, each with its arguments.
                  type: object
                  additionalProperties:
                    type: array
                    items: {type: string}
                policies: &policies
                  description: What Volcano does when something happens to a pod or task.
                  type: array
                  items:
                    type: object
                    properties:
                      action: {type: string, description: 'What to do, such as RestartJob or CompleteJob.'}
                      event: {type: string, description: 'The event to act on, such as PodFailed.'}
                      events: {type: array, items: {type: string}, description: Several events to act on.}
                      exitCode: {type: integer, format: int32, description: The exit code to act on.}
                      timeout: {type: string, description: How long to wait before acting.}
                networkTopology: &networkTopology
                  description: How far apart in Volcano's network topology the pods may be.
                  type: object
                  properties:
                    mode: {type: string, enum: [hard, soft], description: Defaults to hard.}
                    highestTierAllowed: {type: integer, minimum: 0}
                    highestTierName: {type: string, maxLength: 253}
                volumes:
                  description: Volumes that Volcano mounts in every pod.
                  type: array
                  items:
                    type: object
                    required: [mountPath]
                    properties:
                      mountPath: {type: string, minLength: 1, description: Where the volume is mounted.}
                      volumeClaimName: {type: string, maxLength: 253, description: An existing claim.}
                      volumeClaim:
                        description: The spec of a PersistentVolumeClaim to create.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                tasks:
                  description: The groups of pods that make up the job. A batch/v1 Job can hold only one.
                  type: array
                  minItems: 1
                  items:
                    type: object
                    properties:
                      name: {type: string, maxLength: 63, description: The name that patches and probes refer to.}
                      replicas: {<<: *count, description: How many pods the task has.}
                      minAvailable: {<<: *count, description: The fewest pods of this task that must be able to run.}
                      maxRetry: {<<: *count, description: How often the task restarts before it fails.}
                      template:
                        description: A pod template, as in `kubectl explain job.spec.template`.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      policies: *policies
                      topologyPolicy:
                        description: The NUMA policy of the task's pods.
                        type: string
                        enum: [none, best-effort, restricted, single-numa-node]
                      dependsOn:
                        description: Other tasks of the job that must be ready first.
                        type: object
                        properties:
                          name: {type: array, items: {type: string}, description: The names of those tasks.}
                          iteration: {type: string, description: Whether any or all of them must be ready.}
                      partitionPolicy:
                        description: Splits the task's pods into groups that are placed together.
                        type: object
                        required: [partitionSize, totalPartitions]
                        properties:
                          totalPartitions: {<<: *count, minimum: 1, description: How many groups there are.}
                          partitionSize: {<<: *count, minimum: 1, description: How many pods a group has.}
                          minPartitions: {<<: *count, description: The fewest groups that must run. Defaults to 0.}
                          networkTopology: *networkTopology
            status:
              description: Where the template is in use.
              type: object
              properties:
                jobDependsOnList:
                  description: The names of the jobs made from this template.
                  type: array
                  items: {type: string}
