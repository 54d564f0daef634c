{{- /* Not in crds/, where Helm would never upgrade them. shipped/ links to the kustomize folders. */}}
{{- if .Values.crds.install }}
{{- range $file := (.Files.Get "shipped/crds/kustomization.yaml" | fromYaml).resources }}
{{- $crd := $.Files.Get (print "shipped/crds/" $file) | fromYaml }}
{{- $_ := set $crd.metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- if and $.Values.besideVolcano (eq $file "jobflows.yaml") }}
  {{- /* The three operations of that JSON patch, in turn. */}}
  {{- $patch := $.Files.Get "shipped/volcano/conditions-as-map.yaml" | fromYamlArray }}
  {{- $version := first $crd.spec.versions }}
  {{- $status := $version.schema.openAPIV3Schema.properties.status.properties }}
  {{- $_ := set $status.state.properties "conditions" $status.conditions }}
  {{- $_ := set $status "conditions" (index $patch 1).value }}
  {{- $_ := set (index $version.additionalPrinterColumns 2) "jsonPath" (index $patch 2).value }}
{{- end }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
