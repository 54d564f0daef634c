apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: historyentries.flow.volcano.sh
  # Deleting a CRD deletes all its objects, so no tool may do that when it prunes or uninstalls.
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: flow.volcano.sh
  scope: Namespaced
  names:
    kind: HistoryEntry
    listKind: HistoryEntryList
    plural: historyentries
    singular: historyentry
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - {name: Flow, type: string, jsonPath: .spec.flow}
        - {name: Edit, type: integer, jsonPath: .spec.edit.generation}
        - {name: Step, type: string, jsonPath: .spec.attempt.step}
        - {name: Reason, type: string, jsonPath: .spec.attempt.reason}
        - {name: Age, type: date, jsonPath: .spec.time}
      schema:
        openAPIV3Schema:
          description: >-
            A HistoryEntry holds one edit of a flow, one attempt that did not succeed, or a flow that has been deleted.
            The operator writes and deletes it, and `kubectl jobflow history` reads it.
          type: object
          required: [spec]
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata: {type: object}
            spec:
              description: The flow, and one of edit, attempt and deleted.
              type: object
              required: [flow, flowUID, time]
              properties:
                flow: {description: The flow's name., type: string}
                flowUID: {description: The flow's UID., type: string}
                rootUID: {description: 'Of a child flow: the UID of the flow at the top of its tree.', type: string}
                time: {description: When it happened., type: string, format: date-time}
                edit:
                  description: One generation of the flow's spec.
                  type: object
                  properties:
                    generation: {description: Its number., type: integer, format: int64}
                    manager: {description: The field manager that wrote it., type: string}
                    summary: {description: What it reran., type: string}
                    spec: {description: 'The spec as JSON, unless it was too large.', type: string}
                attempt:
                  description: An attempt that failed, timed out or was cancelled.
                  type: object
                  properties:
                    step: {description: Its step., type: string}
                    item: {description: The values of its item., type: string}
                    node: {description: The number by which the flow's record knows the step or item., type: string}
                    number: {description: The attempt's number., type: integer}
                    job: {description: The name of its job., type: string}
                    state: {description: Failed or Cancelled., type: string}
                    reason: {description: 'Why, in one word.', type: string}
                    message: {description: 'Why, in a sentence.', type: string}
                    startTime: {description: When its job was created., type: string, format: date-time}
                    pod: {description: The pod whose log was saved., type: string}
                    container: {description: The container whose log was saved., type: string}
                    log: {description: 'The last 200 lines of that log, 16 KiB at most.', type: string, format: byte}
                deleted:
                  description: A flow that its TTL or its schedule has deleted. Its other entries stay as long as this one.
                  type: object
                  properties:
                    generation: {description: The flow's last generation., type: integer, format: int64}
                    expires: {description: When the operator deletes the flow's history., type: string, format: date-time}
                    object: {description: 'The flow and its status as JSON, unless it was too large.', type: string}
