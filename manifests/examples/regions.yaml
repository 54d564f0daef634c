# Runs one flow of two steps for each region, and reports on them all.
#
#   region[value] (extract ── load) ── report
#
# After `kubectl jobflow set regions format=parquet`, each load and report run again, and no extract does.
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
    - name: load
      container: {image: "busybox:1.37"}
      inputs: {/in: $(steps.extract.artifacts.orders)}
      env: {FORMAT: $(params.format)}
      script: echo "$(cat /in/orders) as $FORMAT"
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
      forEach: {items: [eu, us]}
      flow:
        template: etl
        params: {region: $(item.value), format: $(params.format)}
    - name: report
      container: {image: "busybox:1.37"}
      env: {ALL: $(steps.region.results)}
      script: echo "$ALL"
