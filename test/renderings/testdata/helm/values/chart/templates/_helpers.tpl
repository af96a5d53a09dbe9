{{- define "pools.labels" -}}
chart: {{ printf "%s-%s" .Chart.Name .Chart.Version }}
{{- end }}
