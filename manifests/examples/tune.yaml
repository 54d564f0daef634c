# Trains a model, and hands its file to a second step. After
#
#   kubectl jobflow set tune rate=0.01
#
# both steps run again. After `kubectl jobflow undo tune`, the first model comes back without training.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata: {name: tune}
spec:
  params: {rate: "0.1"}
  flows:
    - name: train
      container: {image: "busybox:1.37"}
      env: {RATE: $(params.rate)}
      script: echo "a model trained at rate $RATE" > /out/model.bin
      artifacts: {model: /out}
      cache: {maxAge: 168h}
    - name: publish
      container: {image: "busybox:1.37"}
      inputs: {/model: $(steps.train.artifacts.model)}
      script: cat /model/model.bin
