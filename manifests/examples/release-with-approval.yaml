# Builds a release, then waits for `kubectl jobflow approve release`. `kubectl jobflow stop release` refuses.
# Either way, and after a failure or a timeout too, report says how it went.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata:
  name: release
spec:
  params: {image: "busybox:1.37"}
  timeout: 24h
  failurePolicy:
    rules:
      - {name: drained, onReasons: [Disrupted], action: RetryUncounted}
  flows:
    - name: build
      pendingTimeout: 10m
      timeout: 1h
      container: {image: $(params.image), command: [echo, building]}
    - name: publish
      dependsOn: {targets: [build]}
      approval: Required
      container: {image: $(params.image), command: [echo, publishing]}
    - name: report
      finally: true
      container: {image: $(params.image), command: [echo, "outcome: $(flow.outcome)", "failed: $(flow.failedSteps)"]}
