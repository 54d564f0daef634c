# Counts the words of a text, and reports a long one. With the text "hello", report is skipped.
apiVersion: flow.volcano.sh/v1alpha1
kind: JobFlow
metadata: {name: essay}
spec:
  params: {text: "to be or not to be", limit: 3}
  flows:
    - name: count
      container: {image: "busybox:1.37"}
      env: {TEXT: $(params.text)}
      script: echo "$TEXT" | wc -w
      outputFiles: {words: /dev/stdout}
    - name: report
      if:
        - {value: $(steps.count.outputs.words), operator: Gt, values: [$(params.limit)]}
      container: {image: "busybox:1.37"}
      env: {WORDS: $(steps.count.outputs.words)}
      script: echo "too long, with $WORDS words"
