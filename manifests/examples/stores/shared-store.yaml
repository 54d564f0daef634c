# Keeps artifacts on a claim that outlasts the flow, so that later flows reuse them. After
#
#   kubectl jobflow run --from survey --watch
#
# the new flow has taken the first one's download, and has run only summarise.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: datasets}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: flow.volcano.sh/v1alpha1
kind: ArtifactStore
metadata: {name: datasets}
spec:
  claimName: datasets
  keepFor: 72h
---
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata: {name: survey}
spec:
  artifactStore: datasets
  flows:
    - name: download
      container: {image: "busybox:1.37"}
      script: seq 1000 > /out/answers.csv
      artifacts: {data: /out}
      cache: {maxAge: 24h}
    - name: summarise
      container: {image: "busybox:1.37"}
      inputs: {/data: $(steps.download.artifacts.data)}
      script: wc -l < /data/answers.csv
      outputFiles: {answers: /dev/stdout}
