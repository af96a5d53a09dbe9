{{- if .Values.preflight.to }}
{{- $name := include "plumbline.name" . -}}
apiVersion: v1
kind: ServiceAccount
{{ include "plumbline.metadata" (list . "-preflight" .Release.Namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "plumbline.metadata" (list . "-preflight" "") }}
rules:
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list]}
  - {apiGroups: [karpenter.sh], resources: [nodepools, nodeoverlays, nodeclaims], verbs: [list]}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
  {{- range .Values.karpenter.nodeClasses }}
  - {apiGroups: [{{ .group | quote }}], resources: [{{ .resource | quote }}], verbs: [list]}
  {{- end }}
---
{{ include "plumbline.binding" (list . "-preflight" "" "-preflight") }}
---
# Not a hook, which uninstalling would leave behind. A Job cannot be edited, so its name follows its inputs.
apiVersion: batch/v1
kind: Job
{{ include "plumbline.metadata" (list . (printf "-preflight-%s" (print (toJson .Values) .Chart.Version | sha256sum | trunc 8)) .Release.Namespace) }}
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        {{- include "plumbline.labels" . | nindent 8 }}
        app.kubernetes.io/component: preflight
    spec:
      restartPolicy: Never
      serviceAccountName: {{ $name }}-preflight
      {{- include "plumbline.podSpec" . | trim | nindent 6 }}
      containers:
        - name: preflight
          command: [/plumbline]
          args: [preflight, --config=/etc/plumbline/config/config.yaml, {{ printf "--to=%s" .Values.preflight.to | quote }}]
          {{- include "plumbline.container" . | nindent 10 }}
{{- end }}
