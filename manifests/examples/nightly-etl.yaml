# Loads each day's data at half past two, Paris time. The reference data changes seldom, so its result is reused for a
# week.
#
#   reference ─┬─ load
#   extract ───┘
#
# Run it now, or for days that have passed:
#
#   kubectl jobflow run --from cronjobflow/nightly-etl --watch
#   kubectl jobflow backfill nightly-etl --from 2026-01-01 --to 2026-01-03
apiVersion: flow.volcano.sh/v1alpha1
kind: CronJobFlow
metadata:
  name: nightly-etl
spec:
  schedule: "30 2 * * *"
  timeZone: Europe/Paris
  concurrencyPolicy: Enqueue
  catchUp: 7
  flowTemplate:
    spec:
      params: {image: "busybox:1.37"}
      retryPolicy: {limit: 2}
      flows:
        - name: reference
          container:
            image: $(params.image)
            command: [sh, -c, 'echo "table=countries-v3" > "$JOBFLOW_OUTPUTS"']
          outputs: [table]
          cache: {maxAge: 168h}
        - name: extract
          container:
            image: $(params.image)
            command: [sh, -c, 'echo "file=orders-$DAY.csv" > "$JOBFLOW_OUTPUTS"']
          env: {DAY: $(params.scheduledDate)}
          outputs: [file]
        - name: load
          container:
            image: $(params.image)
            command: [echo, joining, $(steps.extract.outputs.file), with, $(steps.reference.outputs.table)]
