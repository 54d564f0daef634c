# Whoever writes an inline job of a kind that is not built in, or a value that reaches it, must have the right to create
# that kind. No JobKind is consulted, since one may come after the flow.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: jobflow-job-kinds
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [flow.volcano.sh]
        apiVersions: ["*"]
        resources: [jobflows, jobflowtemplates, cronjobflows]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: writes-the-spec
      expression: oldObject == null || dyn(object).?spec != dyn(oldObject).?spec
  variables:
    # These say when and how often a job runs, and put nothing into it.
    - name: steeringInStep
      expression: >-
        ['dependsOn', 'if', 'approval', 'rerun', 'retry', 'retryPolicy', 'timeout', 'pendingTimeout', 'locks']
    - name: steeringInForEach
      expression: "['count', 'parallelism', 'maxFailures', 'rerunItems']"
    # The steps and the parameters are looked at on their own below.
    - name: steeringInFlow
      expression: >-
        ['flows', 'params', 'suspend', 'stop', 'timeout', 'parallelism', 'ttlSecondsAfterFinished', 'jobRetainPolicy',
        'updatePolicy', 'templatePolicy', 'retryPolicy', 'successPolicy', 'failurePolicy', 'history', 'requiredParams',
        'outputs', 'artifacts', 'runAs']

    # The flow's spec after the write and before it. One that is absent is empty.
    - name: specs
      expression: >-
        [dyn(object), oldObject == null ? dyn({}) : dyn(oldObject)].map(each, request.kind.kind == 'CronJobFlow'
        ? each.?spec.?flowTemplate.?spec.orValue({}) : each.?spec.orValue({}))
    - name: spec
      expression: dyn(variables.specs[0])
    - name: oldSpec
      expression: dyn(variables.specs[1])
    - name: steps
      expression: variables.spec.?flows.orValue([])
    - name: oldSteps
      expression: variables.oldSpec.?flows.orValue([])

    # Each such step, with its kind as a plural and a group. The plural is made as in the CRD of JobKind.
    - name: jobs
      expression: >-
        variables.steps.filter(step, has(step.job) && has(step.job.apiVersion) && has(step.job.kind) &&
        !(step.job.apiVersion in ['batch/v1', 'batch.volcano.sh/v1alpha1', 'jobset.x-k8s.io/v1alpha2']))
        .map(step, {'step': dyn(step), 'kind': dyn([string(step.job.kind).lowerAscii()].map(name,
        [name.endsWith('y') ? name.substring(0, size(name) - 1) + 'ies' : name + (name.endsWith('s') ? 'es' : 's'),
        string(step.job.apiVersion).split('/')[0]])[0])})

    # What the write changes. A variable is worked out only when it is used, so only for a user who lacks a right.
    - name: oldStepNames
      expression: variables.oldSteps.map(step, string(step.name))
    - name: stepPairs
      expression: >-
        variables.steps == variables.oldSteps ? [] : variables.steps
        .map(step, {'new': dyn(step), 'oldIndex': dyn(variables.oldStepNames.indexOf(string(step.name)))})
        .map(step, {'new': dyn(step.new), 'old': step.oldIndex < 0 ? dyn({}) : dyn(variables.oldSteps[step.oldIndex])})
    - name: changedSteps
      expression: >-
        variables.stepPairs.filter(step, step.new != step.old && [step.new, step.old].exists(side, side.exists(field,
        field == 'forEach' ? side.forEach.exists(inner, !(inner in variables.steeringInForEach) &&
        step.new.?forEach[?inner] != step.old.?forEach[?inner])
        : !(field in variables.steeringInStep) && step.new[?field] != step.old[?field]))).map(step, step.new.name)
    - name: changesSettings
      expression: >-
        [variables.spec, variables.oldSpec].exists(side, side.exists(field, !(field in variables.steeringInFlow) &&
        variables.spec[?field] != variables.oldSpec[?field]))
    - name: changesParams
      expression: variables.spec.?params != variables.oldSpec.?params
    - name: settingsText
      expression: >-
        '%s'.format([variables.spec.filter(field, !(field in variables.steeringInFlow))
        .map(field, variables.spec[field])])
    # What another step gives may stem from any step or parameter.
    - name: writtenKinds
      expression: >-
        variables.jobs.filter(job, oldObject == null || variables.changesSettings ||
        job.step.name in variables.changedSteps || (variables.changesParams || size(variables.changedSteps) > 0) &&
        [variables.settingsText + '%s'.format([job.step.filter(field, !(field in variables.steeringInStep))
        .map(field, job.step[field])])].exists(text, text.contains('$(steps.') || job.step.?forEach.?of.hasValue() ||
        variables.changesParams && text.contains('$(params.'))).map(job, job.kind)

    # An expression can afford only two checks of rights, so each kind has its own. Each list starts with the next kind.
    - name: kinds1
      expression: variables.jobs.map(job, job.kind)
    - name: kinds2
      expression: variables.kinds1.filter(kind, kind != variables.kinds1[0])
    - name: kinds3
      expression: variables.kinds2.filter(kind, kind != variables.kinds2[0])
    - name: kinds4
      expression: variables.kinds3.filter(kind, kind != variables.kinds3[0])
    - name: kinds5
      expression: variables.kinds4.filter(kind, kind != variables.kinds4[0])
    - name: kinds6
      expression: variables.kinds5.filter(kind, kind != variables.kinds5[0])
    - name: kinds7
      expression: variables.kinds6.filter(kind, kind != variables.kinds6[0])
    - name: refusal
      expression: "'writing this inline job, or a value that reaches it, takes the right to create '"
  validations:
    - expression: >-
        size(variables.kinds1) == 0 || authorizer.group(variables.kinds1[0][1]).resource(variables.kinds1[0][0])
        .namespace(request.namespace).check('create').allowed() || !(variables.kinds1[0] in variables.writtenKinds)
      reason: Forbidden
      messageExpression: variables.refusal + variables.kinds1[0][0] + '.' + variables.kinds1[0][1]
    - expression: >-
        size(variables.kinds2) == 0 || authorizer.group(variables.kinds2[0][1]).resource(variables.kinds2[0][0])
        .namespace(request.namespace).check('create').allowed() || !(variables.kinds2[0] in variables.writtenKinds)
      reason: Forbidden
      messageExpression: variables.refusal + variables.kinds2[0][0] + '.' + variables.kinds2[0][1]
    - expression: >-
        size(variables.kinds3) == 0 || authorizer.group(variables.kinds3[0][1]).resource(variables.kinds3[0][0])
        .namespace(request.namespace).check('create').allowed() || !(variables.kinds3[0] in variables.writtenKinds)
      reason: Forbidden
      messageExpression: variables.refusal + variables.kinds3[0][0] + '.' + variables.kinds3[0][1]
    - expression: >-
        size(variables.kinds4) == 0 || authorizer.group(variables.kinds4[0][1]).resource(variables.kinds4[0][0])
        .namespace(request.namespace).check('create').allowed() || !(variables.kinds4[0] in variables.writtenKinds)
      reason: Forbidden
      messageExpression: variables.refusal + variables.kinds4[0][0] + '.' + variables.kinds4[0][1]
    - expression: >-
        size(variables.kinds5) == 0 || authorizer.group(variables.kinds5[0][1]).resource(variables.kinds5[0][0])
        .namespace(request.namespace).check('create').allowed() || !(variables.kinds5[0] in variables.writtenKinds)
      reason: Forbidden
      messageExpression: variables.refusal + variables.kinds5[0][0] + '.' + variables.kinds5[0][1]
    - expression: >-
        size(variables.kinds6) == 0 || authorizer.group(variables.kinds6[0][1]).resource(variables.kinds6[0][0])
        .namespace(request.namespace).check('create').allowed() || !(variables.kinds6[0] in variables.writtenKinds)
      reason: Forbidden
      messageExpression: variables.refusal + variables.kinds6[0][0] + '.' + variables.kinds6[0][1]
    - expression: variables.kinds7.all(kind, !(kind in variables.writtenKinds))
      reason: Forbidden
      message: a flow may hold inline jobs of at most 6 kinds beside the built-in ones; move some to a JobFlowTemplate
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: jobflow-job-kinds
spec:
  policyName: jobflow-job-kinds
  validationActions: [Deny]
