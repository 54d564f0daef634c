# The migration fails on purpose. It is retried once; then publish is skipped, alert and clean-up run, and the flow
# ends as Failed. Change `exit 1` to `exit 0` and apply the file again: the flow resumes at migrate.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata:
  name: migration
spec:
  params: {image: "busybox:1.37", database: orders}
  env: {DATABASE: $(params.database)}
  flows:
    - name: snapshot
      container: {image: $(params.image), command: [sh, -c, 'echo "saving $DATABASE"']}
    - name: migrate
      dependsOn: {targets: [snapshot]}
      retryPolicy:
        limit: 1
        backoff: {duration: 2s}
      container: {image: $(params.image), command: [sh, -c, 'echo "migrating $DATABASE"; sleep 2; exit 1']}
    - name: publish
      dependsOn: {targets: [migrate]}
      container: {image: $(params.image), command: [sh, -c, 'echo "opening $DATABASE"']}
    - name: alert
      dependsOn: {targets: [migrate], when: Failed}
      container: {image: $(params.image), command: [sh, -c, 'echo "$DATABASE was not migrated"']}
    - name: clean-up
      dependsOn: {targets: [publish], when: Finished}
      container: {image: $(params.image), command: [sh, -c, 'echo "migrate ended as $STATE"']}
      env: {STATE: $(steps.migrate.state)}
