# Imports three tables into a database that can take only one import at a time. The lock holds across all flows of the
# namespace, so a second copy of this flow waits its turn too.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata: {name: imports}
spec:
  params: {database: orders}
  flows:
    - name: import
      forEach: {items: [customers, products, sales]}
      locks:
        - {name: database-$(params.database), limit: 1}
      container: {image: "busybox:1.37"}
      env: {TABLE: $(item.value)}
      script: echo "importing $TABLE"; sleep 1
