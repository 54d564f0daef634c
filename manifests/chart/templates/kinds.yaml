{{- /* The files of files/kinds that jobKinds names, with rights only in the operator's namespaces. */}}
{{- range $name := .Values.jobKinds }}
{{- $text := $.Files.Get (printf "files/kinds/%s.yaml" $name) | required (printf "jobKinds: there is no files/kinds/%s.yaml" $name) }}
{{- range $document := splitList "\n---\n" (replace "jobflow-system" (quote $.Release.Namespace) $text) }}
{{- $object := fromYaml $document }}
{{- if and $.Values.namespaces (eq $object.kind "ClusterRoleBinding") }}
{{- range $namespace := $.Values.namespaces }}
---
{{ toYaml (merge (dict "kind" "RoleBinding" "metadata" (dict "namespace" $namespace)) $object) }}
{{- end }}
{{- else }}
{{- if and (eq $object.kind "JobKind") $.Values.crds.install (not ($.Capabilities.APIVersions.Has "flow.volcano.sh/v1alpha1/JobKind")) }}
  {{- /* Helm refuses a release with an object whose CRD is not there yet, unless that object is a hook. */}}
  {{- $_ := set $object.metadata "labels" (dict "app.kubernetes.io/managed-by" $.Release.Service) }}
  {{- /* The last two let the next upgrade take it into the release. */}}
  {{- $_ := set $object.metadata "annotations" (dict "helm.sh/hook" "post-install,post-upgrade" "meta.helm.sh/release-name" $.Release.Name "meta.helm.sh/release-namespace" $.Release.Namespace) }}
{{- end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
{{- end }}
