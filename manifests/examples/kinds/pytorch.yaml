# Trains with Kubeflow's Training Operator, after a step that picks the learning rate. It needs that operator, and
#
#   kubectl apply -f manifests/chart/files/kinds/pytorchjob.yaml
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata: {name: distributed}
spec:
  flows:
    - name: pick
      container: {image: "busybox:1.37"}
      script: echo 0.01
      outputFiles: {rate: /dev/stdout}
    - name: train
      env: {RATE: $(steps.pick.outputs.rate)}
      job:
        apiVersion: kubeflow.org/v1
        kind: PyTorchJob
        spec:
          pytorchReplicaSpecs:
            Master:
              replicas: 1
              template: &pod
                spec:
                  containers:
                    - name: pytorch
                      image: busybox:1.37
                      command: [sh, -c, 'echo "training at rate $RATE"']
            Worker:
              replicas: 2
              template: *pod
