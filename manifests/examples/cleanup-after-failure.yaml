# The migration fails on purpose. It is retried once; then publish is skipped, alert and clean-up run, and the flow
# ends as Failed. Change `exit 1` to `exit 0` and apply the file again: the flow resumes at migrate.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobTemplate
metadata:
  name: chore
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
              command: [sh, -c, 'echo "running in $HOSTNAME"; sleep 1']
---
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata:
  name: migration
spec:
  flows:
    - name: snapshot
      template: chore
    - name: migrate
      dependsOn:
        targets: [snapshot]
      retryPolicy:
        limit: 1
        backoff: {duration: 2s}
      job:
        apiVersion: batch/v1
        kind: Job
        spec:
          backoffLimit: 0
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: busybox:1.37
                  command: [sh, -c, 'echo migrating; sleep 2; exit 1']
    - name: publish
      template: chore
      dependsOn:
        targets: [migrate]
    - name: alert
      template: chore
      dependsOn:
        targets: [migrate]
        when: Failed
    - name: clean-up
      template: chore
      dependsOn:
        targets: [publish]
        when: Finished
