# Prepares data, trains two models side by side from one template, and compares them.
#
#   prepare ─┬─ train-small ─┬─ evaluate
#            └─ train-large ─┘
#
# Change the RATE in train-large's patch and apply the file again: that step and evaluate run again, and nothing else
# does. An edit to a template reruns nothing.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobTemplate
metadata:
  name: prepare
spec:
  tasks:
    - name: worker
      replicas: 1
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: main
              image: busybox:1.37
              command: [sh, -c, 'echo preparing the data; sleep 2']
---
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
              command: [sh, -c, 'echo "training the $MODEL model at rate $RATE"; sleep 10']
              env:
                - {name: MODEL, value: small}
                - {name: RATE, value: "0.1"}
---
apiVersion: flow.volcano.sh/v1alpha1
kind: JobTemplate
metadata:
  name: evaluate
spec:
  tasks:
    - name: worker
      replicas: 1
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: main
              image: busybox:1.37
              command: [sh, -c, 'echo comparing the models; sleep 2']
---
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata:
  name: training
spec:
  retryPolicy:
    limit: 2
  flows:
    - name: prepare
    - name: train-small
      template: train
      dependsOn:
        targets: [prepare]
    - name: train-large
      template: train
      dependsOn:
        targets: [prepare]
      # Tasks, containers and variables merge by name, so a patch holds only what differs.
      patch:
        jobSpec:
          tasks:
            - name: worker
              template:
                spec:
                  containers:
                    - name: main
                      env:
                        - {name: MODEL, value: large}
                        - {name: RATE, value: "0.01"}
    - name: evaluate
      dependsOn:
        targets: [train-small, train-large]
