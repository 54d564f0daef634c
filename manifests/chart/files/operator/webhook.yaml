apiVersion: v1
kind: Service
metadata:
  name: jobflow-webhook
  namespace: jobflow-system
spec:
  selector:
    app.kubernetes.io/name: jobflow-operator
  ports:
    - {name: https, port: 443, targetPort: 9443}
---
# The operator fills in each caBundle. While the webhook is down, writes go through, and the controller applies
# the same rules before it runs anything.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: jobflow-operator
webhooks:
  - name: jobflows.flow.volcano.sh
    clientConfig:
      service: {name: jobflow-webhook, namespace: jobflow-system, path: /validate/jobflows}
    rules:
      - apiGroups: [flow.volcano.sh]
        apiVersions: [v1alpha1]
        resources: [jobflows]
        operations: [CREATE, UPDATE]
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
  - name: jobtemplates.flow.volcano.sh
    clientConfig:
      service: {name: jobflow-webhook, namespace: jobflow-system, path: /validate/jobtemplates}
    rules:
      - apiGroups: [flow.volcano.sh]
        apiVersions: [v1alpha1]
        resources: [jobtemplates]
        operations: [CREATE, UPDATE]
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
  - name: cronjobflows.flow.volcano.sh
    clientConfig:
      service: {name: jobflow-webhook, namespace: jobflow-system, path: /validate/cronjobflows}
    rules:
      - apiGroups: [flow.volcano.sh]
        apiVersions: [v1alpha1]
        resources: [cronjobflows]
        operations: [CREATE, UPDATE]
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
  - name: jobflowtemplates.flow.volcano.sh
    clientConfig:
      service: {name: jobflow-webhook, namespace: jobflow-system, path: /validate/jobflowtemplates}
    rules:
      - apiGroups: [flow.volcano.sh]
        apiVersions: [v1alpha1]
        resources: [jobflowtemplates]
        operations: [CREATE, UPDATE]
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
