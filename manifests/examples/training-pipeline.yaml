# Prepares data, trains two models side by side from one template, and publishes the better one if it is good enough.
#
#   prepare ─┬─ train-small ─┬─ evaluate ── publish
#            └─ train-large ─┘
#
# A step waits for the steps whose outputs or artifacts it uses. The model files are kept on a claim that the operator
# makes for the flow. At first no model passes the bar, so publish is skipped. After
#
#   kubectl jobflow set training large-rate=0.001
#
# train-large and evaluate run again, and publish runs. prepare and train-small are left alone. Set a rate that was
# trained before, and its model file comes back without training.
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
                  echo "the $MODEL model, trained at rate $RATE" > /out/model.bin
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
      container: {image: $(params.image)}
      script: |
        echo preparing the data
        sleep 2
        echo rows=6000 > "$JOBFLOW_OUTPUTS"
      outputs: [rows]
    - name: train-small
      template: train
      env: {MODEL: small, RATE: "0.1", ROWS: $(steps.prepare.outputs.rows)}
      outputs: [accuracy]
      artifacts: {model: /out}
      cache: {maxAge: 168h}
    - name: train-large
      template: train
      container:
        resources: {requests: {memory: 32Mi}}
      env: {MODEL: large, RATE: $(params.large-rate), ROWS: $(steps.prepare.outputs.rows)}
      outputs: [accuracy]
      artifacts: {model: /out}
      cache: {maxAge: 168h}
    - name: evaluate
      container: {image: $(params.image)}
      inputs:
        /small: $(steps.train-small.artifacts.model)
        /large: $(steps.train-large.artifacts.model)
      env:
        SMALL: $(steps.train-small.outputs.accuracy)
        LARGE: $(steps.train-large.outputs.accuracy)
      script: |
        echo "comparing $SMALL with $LARGE"
        if awk 'BEGIN { exit !(ENVIRON["LARGE"] > ENVIRON["SMALL"]) }'; then
          cp /large/model.bin /out
          printf 'model=large\naccuracy=%s\n' "$LARGE" > "$JOBFLOW_OUTPUTS"
        else
          cp /small/model.bin /out
          printf 'model=small\naccuracy=%s\n' "$SMALL" > "$JOBFLOW_OUTPUTS"
        fi
      outputs: [model, accuracy]
      artifacts: {best: /out}
    - name: publish
      if:
        - {value: $(steps.evaluate.outputs.accuracy), operator: Ge, values: [$(params.bar)]}
      container: {image: $(params.image)}
      inputs: {/best: $(steps.evaluate.artifacts.best)}
      script: echo "publishing $(cat /best/model.bin)"
