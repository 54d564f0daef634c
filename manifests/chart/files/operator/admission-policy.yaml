# The operator creates jobs with its own rights, so whoever writes what a job runs must have the right to create jobs.
# Other users may combine existing templates and steer flows. The API server enforces this, since the webhook lets
# writes through while it is down.
#
# The lists name what is open to everyone, so a field that is added to a CRD is guarded until it is listed here.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: jobflow-job-authors
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [flow.volcano.sh]
        apiVersions: ["*"]
        resources: [jobflows, jobtemplates, jobflowtemplates, cronjobflows, artifactstores]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: may-not-create-jobs
      expression: >-
        !['batch', 'batch.volcano.sh'].exists(group,
        authorizer.group(group).resource('jobs').namespace(request.namespace).check('create').allowed())
  variables:
    - name: openStepFields
      expression: >-
        ['name', 'template', 'dependsOn', 'if', 'forEach', 'approval', 'rerun', 'retry', 'retryPolicy', 'timeout',
        'pendingTimeout', 'locks', 'flow']
    # The steps, their `flow` and the parameters have rules of their own below.
    - name: openFlowFields
      expression: >-
        ['flows', 'params', 'suspend', 'stop', 'timeout', 'parallelism', 'ttlSecondsAfterFinished', 'jobRetainPolicy',
        'updatePolicy', 'templatePolicy', 'retryPolicy', 'successPolicy', 'failurePolicy', 'history', 'requiredParams']
    - name: openScheduleFields
      expression: >-
        ['flowTemplate', 'schedule', 'timeZone', 'suspend', 'startingDeadlineSeconds', 'concurrencyPolicy', 'catchUp',
        'successfulFlowsHistoryLimit', 'failedFlowsHistoryLimit']
    - name: isFlow
      expression: request.kind.kind in ['JobFlow', 'JobFlowTemplate']
    - name: openSpecFields
      expression: >-
        variables.isFlow ? variables.openFlowFields
        : request.kind.kind == 'CronJobFlow' ? variables.openScheduleFields : []

    # Each pair holds one part of the object, after the write and before it. A part that is absent is empty.
    - name: stored
      expression: "oldObject == null ? dyn({}) : dyn(oldObject)"
    - name: spec
      expression: dyn(object).?spec.orValue({})
    - name: oldSpec
      expression: variables.stored.?spec.orValue({})
    - name: flow
      expression: "variables.isFlow ? dyn(object) : variables.spec.?flowTemplate.orValue({})"
    - name: oldFlow
      expression: "variables.isFlow ? variables.stored : variables.oldSpec.?flowTemplate.orValue({})"
    - name: flowSpec
      expression: variables.flow.?spec.orValue({})
    - name: oldFlowSpec
      expression: variables.oldFlow.?spec.orValue({})
    - name: steps
      expression: variables.flowSpec.?flows.orValue([])
    - name: oldSteps
      expression: variables.oldFlowSpec.?flows.orValue([])
    - name: annotations
      expression: variables.flow.?metadata.?annotations.orValue({})
    - name: oldAnnotations
      expression: variables.oldFlow.?metadata.?annotations.orValue({})

    - name: oldStepNames
      expression: variables.oldSteps.map(step, string(step.name))
    - name: guardedSteps
      expression: >-
        variables.steps.filter(step, step.exists(field, !(field in variables.openStepFields)) ||
        has(step.flow) && step.flow.exists(field, !(field in ['template', 'params'])))
    - name: guardedFlowFields
      expression: variables.flowSpec.filter(field, !(field in variables.openFlowFields))
    # An item's values reach the guarded fields of its step, of that step's twins, and through `results` of any step.
    # What a sub-flow is given can come back as its outputs. A flow's outputs and artifacts reach its caller's steps.
    - name: itemsAreGuarded
      expression: >-
        size(variables.guardedSteps) > 0 || has(variables.flowSpec.outputs) || has(variables.flowSpec.artifacts)
    - name: stepsToCompare
      expression: >-
        variables.steps == variables.oldSteps ? []
        : variables.steps.filter(step, variables.itemsAreGuarded && (has(step.forEach) || has(step.flow) ||
        step.exists(field, !(field in variables.openStepFields)))).map(step,
        {'new': dyn(step), 'oldIndex': dyn(variables.oldStepNames.indexOf(string(step.name)))})
    - name: stepPairs
      expression: >-
        variables.stepsToCompare.map(step,
        {'new': dyn(step.new), 'old': step.oldIndex < 0 ? dyn({}) : dyn(variables.oldSteps[step.oldIndex])})

    # Each of these lists the guarded fields of one part that the write adds or changes.
    - name: writtenInSpec
      expression: >-
        variables.spec.filter(field, !(field in variables.openSpecFields) &&
        variables.spec[?field] != variables.oldSpec[?field])
    - name: writtenInFlow
      expression: variables.guardedFlowFields.filter(field, variables.flowSpec[?field] != variables.oldFlowSpec[?field])
    - name: writtenInSteps
      expression: >-
        variables.stepPairs.map(step, step.new.filter(field, !(field in variables.openStepFields) &&
        step.new[?field] != step.old[?field]).map(field, string(field) + ' of step ' + string(step.new.name)))
        .filter(fields, size(fields) > 0)
    - name: writtenItems
      expression: >-
        !variables.itemsAreGuarded ? [] : variables.stepPairs.filter(step, has(step.new.forEach) &&
        step.new.forEach.exists(field, !(field in ['count', 'parallelism', 'maxFailures', 'rerunItems']) &&
        step.new.forEach[?field] != step.old.?forEach[?field]))
    - name: writtenCalls
      expression: variables.stepPairs.filter(step, has(step.new.flow) && step.new.?flow != step.old.?flow)
    - name: writtenAnnotations
      expression: >-
        variables.annotations.filter(key, key.startsWith('flow.volcano.sh/') && key != 'flow.volcano.sh/approved' &&
        variables.annotations[?key] != variables.oldAnnotations[?key])
  validations:
    - expression: size(variables.writtenInSpec) == 0
      reason: Forbidden
      messageExpression: "'writing spec.' + string(variables.writtenInSpec[0]) + ' takes the right to create jobs'"
    - expression: size(variables.writtenInFlow) == 0
      reason: Forbidden
      messageExpression: >-
        'writing ' + string(variables.writtenInFlow[0]) + ' of a flow takes the right to create jobs'
    - expression: size(variables.writtenInSteps) == 0
      reason: Forbidden
      message: writing what a step runs takes the right to create jobs
      messageExpression: "'writing ' + string(variables.writtenInSteps[0][0]) + ' takes the right to create jobs'"
    - expression: >-
        variables.flowSpec.?params == variables.oldFlowSpec.?params ||
        size(variables.guardedFlowFields) + size(variables.guardedSteps) == 0
      reason: Forbidden
      message: writing params takes the right to create jobs, since this flow does more than name templates
    - expression: size(variables.writtenItems) == 0
      reason: Forbidden
      message: writing the items of forEach takes the right to create jobs, since a step of this flow says what it runs
    - expression: size(variables.writtenCalls) == 0
      reason: Forbidden
      messageExpression: >-
        'writing flow of step ' + string(variables.writtenCalls[0].new.name) +
        ' takes the right to create jobs, since this flow does more than name templates'
    # Another template would run with the step's own pod settings and variables.
    - expression: >-
        variables.stepPairs.all(step, step.new.?template == step.old.?template ||
        step.new.all(field, field in variables.openStepFields))
      reason: Forbidden
      message: writing the template of a step that has settings of its own takes the right to create jobs
    - expression: size(variables.writtenAnnotations) == 0
      reason: Forbidden
      messageExpression: >-
        'writing the annotation ' + string(variables.writtenAnnotations[0]) + ' takes the right to create jobs'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: jobflow-job-authors
spec:
  policyName: jobflow-job-authors
  validationActions: [Deny]
---
# The operator reads a flow's record from this annotation as well as from the status, so it takes the same right.
# On a new flow it counts for nothing, because it must name the flow's UID.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: jobflow-record
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [flow.volcano.sh]
        apiVersions: ["*"]
        resources: [jobflows]
        operations: [UPDATE]
  variables:
    - name: record
      expression: object.metadata.?annotations[?'flow.volcano.sh/record']
  validations:
    - expression: >-
        !variables.record.hasValue() ||
        variables.record == oldObject.metadata.?annotations[?'flow.volcano.sh/record'] ||
        authorizer.requestResource.subresource('status').check('patch').allowed()
      reason: Forbidden
      message: the annotation flow.volcano.sh/record is the operator's record of what has run; leave it out of your file
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: jobflow-record
spec:
  policyName: jobflow-record
  validationActions: [Deny]
