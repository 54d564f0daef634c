# Prepares data, trains two models side by side from one template, and publishes the better one if it is good enough.
#
#   prepare ─┬─ train-small ─┬─ evaluate ── publish
#            └─ train-large ─┘
#
# A step waits for the steps whose outputs it uses. At first no model passes the bar, so publish is skipped. After
#
#   kubectl jobflow set training large-rate=0.001
#
# train-large and evaluate run again, and publish runs. prepare and train-small are left alone.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobTemplate
metadata:
  name: train
spec:
  tasks:
    - name: worker
      replicas: 1
      template:
        spec:
          restartPolicy: Never
          # The shell is process 1, so it ignores SIGTERM. A rerun waits until it has been killed.
          terminationGracePeriodSeconds: 1
          containers:
            - name: main
              image: busybox:1.37
              command:
                - sh
                - -c
                - |
                  echo "training the $MODEL model at rate $RATE"
                  echo "reading $ROWS rows"
                  sleep 10
                  case $RATE in 0.001) accuracy=0.94 ;; 0.01) accuracy=0.88 ;; *) accuracy=0.81 ;; esac
                  echo "accuracy=$accuracy" > "$JOBFLOW_OUTPUTS"
---
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata:
  name: training
spec:
  params: {image: "busybox:1.37", large-rate: "0.01", bar: "0.9"}
  retryPolicy: {limit: 2}
  flows:
    - name: prepare
      container:
        image: $(params.image)
        command: [sh, -c, 'echo preparing the data; sleep 2; echo rows=6000 > "$JOBFLOW_OUTPUTS"']
      outputs: [rows]
    - name: train-small
      template: train
      env: {MODEL: small, RATE: "0.1", ROWS: $(steps.prepare.outputs.rows)}
      outputs: [accuracy]
    - name: train-large
      template: train
      container:
        resources: {requests: {memory: 32Mi}}
      env: {MODEL: large, RATE: $(params.large-rate), ROWS: $(steps.prepare.outputs.rows)}
      outputs: [accuracy]
    - name: evaluate
      container:
        image: $(params.image)
        command:
          - sh
          - -c
          - |
            echo "comparing $SMALL with $LARGE"
            printf '%s small\n%s large\n' "$SMALL" "$LARGE" | sort -rn | {
              read -r accuracy model
              printf 'model=%s\naccuracy=%s\n' "$model" "$accuracy" > "$JOBFLOW_OUTPUTS"
            }
      env:
        SMALL: $(steps.train-small.outputs.accuracy)
        LARGE: $(steps.train-large.outputs.accuracy)
      outputs: [model, accuracy]
    - name: publish
      if:
        - {value: $(steps.evaluate.outputs.accuracy), operator: Ge, values: [$(params.bar)]}
      container:
        image: $(params.image)
        command: [sh, -c, 'echo "publishing the $MODEL model"']
      env: {MODEL: $(steps.evaluate.outputs.model)}
