# Runs one flow for each region, and reports on them all. At most two regions load at a time.
#
#   region[value] (extract ─┬─ count ───┬─ load) ── report
#                           └─ convert ─┘
#
# After `kubectl jobflow set regions format=parquet`, each convert and load run again, and so does report.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlowTemplate
metadata: {name: etl}
spec:
  requiredParams: [region]
  params: {format: csv}
  flows:
    - name: extract
      container: {image: "busybox:1.37"}
      env: {REGION: $(params.region)}
      script: echo "orders of $REGION" > /out/orders
      artifacts: {orders: /out}
    - name: count
      container: {image: "busybox:1.37"}
      inputs: {/in: $(steps.extract.artifacts.orders)}
      script: wc -l < /in/orders
      outputFiles: {rows: /dev/stdout}
    - name: convert
      container: {image: "busybox:1.37"}
      inputs: {/in: $(steps.extract.artifacts.orders)}
      env: {FORMAT: $(params.format)}
      script: echo "$(cat /in/orders) as $FORMAT" > /out/table
      artifacts: {table: /out}
    - name: load
      container: {image: "busybox:1.37"}
      inputs: {/in: $(steps.convert.artifacts.table)}
      env: {ROWS: $(steps.count.outputs.rows)}
      locks: [{name: warehouse, limit: 2}]
      script: echo "$ROWS row of $(cat /in/table)"
      outputFiles: {loaded: /dev/stdout}
  outputs: {loaded: $(steps.load.outputs.loaded)}
---
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata: {name: regions}
spec:
  params: {format: csv}
  flows:
    - name: region
      forEach: {items: [eu, us, ap]}
      flow:
        template: etl
        params: {region: $(item.value), format: $(params.format)}
    - name: report
      container: {image: "busybox:1.37"}
      env: {ALL: $(steps.region.results)}
      script: echo "$ALL"
