# Finds the shards of a text, counts the words of each, and adds the counts up.
#
#   split ── count[value] ── sum
#
# Nobody knows how many shards there are until split has run. Each job is deleted once its result is stored.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata:
  name: word-count
spec:
  params: {image: "busybox:1.37", text: "one small step. then two more steps. done"}
  jobRetainPolicy: deleteSucceeded
  flows:
    - name: split
      container: {image: $(params.image)}
      env: {TEXT: $(params.text)}
      script: |
        echo "[\"$TEXT\"]" | sed 's/\. /","/g'
      outputFiles: {shards: /dev/stdout}
    - name: count
      forEach: {items: $(steps.split.outputs.shards)}
      container: {image: $(params.image)}
      env: {SHARD: $(item.value)}
      script: echo "$SHARD" | wc -w
      outputFiles: {words: /dev/stdout}
    - name: sum
      container: {image: $(params.image)}
      env: {COUNTS: $(steps.count.results)}
      script: |
        total=0
        for words in $(echo "$COUNTS" | grep -o '"words":"[0-9]*' | cut -d'"' -f4); do total=$((total + words)); done
        echo "$total"
      outputFiles: {words: /dev/stdout}
