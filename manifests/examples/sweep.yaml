# Trains a model for each learning rate and size, scores each as soon as it is trained, and picks the best.
#
#   train[rate,size] ── score[rate,size] ── pick
#
# Add a rate, while it runs or afterwards:
#
#   kubectl jobflow set sweep 'rates=["0.1","0.01","0.001"]'
#
# Two more models are trained and scored, and pick waits for them or runs again. The first four are kept.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata:
  name: sweep
spec:
  params:
    image: "busybox:1.37"
    rates: ["0.1", "0.01"]
  flows:
    - name: train
      forEach:
        matrix: {rate: $(params.rates), size: [small, large]}
        parallelism: 4
      container: {image: $(params.image)}
      script: |
        echo "training a $SIZE model"
        sleep 4
        echo "model=$SIZE-$RATE" > "$JOBFLOW_OUTPUTS"
      env: {RATE: $(item.rate), SIZE: $(item.size)}
      outputs: [model]
    - name: score
      forEach: {of: train}
      container: {image: $(params.image)}
      script: |
        case $MODEL in large-0.001) accuracy=0.94 ;; large-*) accuracy=0.88 ;; *) accuracy=0.81 ;; esac
        echo "accuracy=$accuracy" > "$JOBFLOW_OUTPUTS"
      env: {MODEL: $(steps.train.outputs.model)}
      outputs: [accuracy]
    - name: pick
      container: {image: $(params.image)}
      script: |
        best=$(echo "$RESULTS" | grep -o '"accuracy":"[0-9.]*' | cut -d'"' -f4 | sort -n | tail -n 1)
        echo "accuracy=$best" > "$JOBFLOW_OUTPUTS"
      env: {RESULTS: $(steps.score.results)}
      outputs: [accuracy]
