{{- define "jobflow.configureDeployment" }}
{{- $spec := (first .).spec }}
{{- $values := (last .).Values }}
{{- $pod := $spec.template.spec }}
{{- $container := first $pod.containers }}
{{- $_ := set $spec "replicas" $values.replicas }}
{{- $_ := set $container "image" (print $values.image.repository ":" ($values.image.tag | default (last .).Chart.AppVersion)) }}
{{- $_ := set $spec.template.metadata.annotations "flow.volcano.sh/helper-image" $container.image }}
{{- $_ := set $container "resources" $values.resources }}
{{- $_ := set $pod "nodeSelector" (merge dict $values.nodeSelector $pod.nodeSelector) }}
{{- with $values.tolerations }}{{ $_ := set $pod "tolerations" . }}{{ end }}
{{- range $name := $values.image.pullSecrets }}
  {{- $_ := set $pod "imagePullSecrets" (append ($pod.imagePullSecrets | default list) (dict "name" $name)) }}
{{- end }}
{{- $args := concat $container.args $values.extraArgs }}
{{- with $values.rcloneImage }}{{ $args = append $args (print "--rclone-image=" .) }}{{ end }}
{{- range $namespace := $values.namespaces }}
  {{- $args = append $args (print "--namespace=" $namespace) }}
{{- end }}
{{- if not $values.metrics.enabled }}
  {{- $args = without $args "--metrics-port=8080" }}
  {{- $ports := list }}
  {{- range $port := $container.ports }}{{ if ne $port.name "metrics" }}{{ $ports = append $ports $port }}{{ end }}{{ end }}
  {{- $_ := set $container "ports" $ports }}
{{- end }}
{{- $_ := set $container "args" $args }}
{{- end }}
