{{- define "plumbline.name" -}}
{{- $default := ternary .Release.Name (printf "%s-plumbline" .Release.Name) (contains "plumbline" .Release.Name) -}}
{{- default $default .Values.fullnameOverride | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{- define "plumbline.selector" -}}
app.kubernetes.io/name: plumbline
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: webhook
{{- end -}}

{{- define "plumbline.labels" -}}
app.kubernetes.io/name: plumbline
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end -}}

{{/* Takes (list $ SUFFIX NAMESPACE). An empty namespace is for cluster-scoped objects. */}}
{{- define "plumbline.metadata" -}}
{{- $root := index . 0 -}}
metadata:
  name: {{ include "plumbline.name" $root }}{{ index . 1 }}
  {{- with index . 2 }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- include "plumbline.labels" $root | nindent 4 }}
{{- end -}}

{{/* A packaged chart has its image's digest in Chart.yaml, where --reuse-values cannot keep an old one. */}}
{{- define "plumbline.image" -}}
{{- with .Values.image -}}
{{- $digest := .digest | default (ternary (get ($.Chart.Annotations | default dict | toJson | fromJson) "plumbline/image-digest") "" (empty .tag)) -}}
{{- if $digest }}{{ printf "%s@%s" .repository $digest | quote }}{{ else }}{{ printf "%s:%s" .repository (default $.Chart.AppVersion .tag) | quote }}{{ end -}}
{{- end -}}
{{- end -}}

{{- define "plumbline.config" -}}
{{- $karpenter := printf "system:serviceaccount:%s:%s" .Values.karpenter.namespace .Values.karpenter.serviceAccount -}}
{{- $config := deepCopy .Values.config -}}
{{- $_ := set $config "karpenterUsers" (append (default list $config.karpenterUsers) $karpenter | uniq) -}}
{{- if .Values.catalog.configMap -}}
{{- $_ := set $config "catalog" (printf "../catalog/%s" .Values.catalog.key) -}}
{{- end -}}
{{- toYaml $config -}}
{{- end -}}

{{/* What the webhook's pods and the preflight's have in common. */}}
{{- define "plumbline.podSpec" -}}
{{- with .Values.imagePullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
volumes:
  - name: config
    configMap:
      name: {{ include "plumbline.name" . }}
  {{- with .Values.catalog.configMap }}
  - name: catalog
    configMap:
      name: {{ . | quote }}
  {{- end }}
{{- end -}}

{{- define "plumbline.container" -}}
image: {{ include "plumbline.image" . }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
resources: {{ toJson .Values.resources }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
volumeMounts:
  - {name: config, mountPath: /etc/plumbline/config, readOnly: true}
  {{- if .Values.catalog.configMap }}
  - {name: catalog, mountPath: /etc/plumbline/catalog, readOnly: true}
  {{- end }}
{{- end -}}

{{/* Takes (list $ SUFFIX NAMESPACE ACCOUNT-SUFFIX), and binds the role of that name. */}}
{{- define "plumbline.binding" -}}
{{- $root := index . 0 -}}
{{- $kind := ternary "ClusterRole" "Role" (empty (index . 2)) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "plumbline.metadata" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ include "plumbline.name" $root }}{{ index . 1 }}
subjects:
  - kind: ServiceAccount
    name: {{ include "plumbline.name" $root }}{{ index . 3 }}
    namespace: {{ $root.Release.Namespace | quote }}
{{- end -}}

{{/* Takes (list $ ROUTE), and starts a webhook. Defaults are written out, so that GitOps tools see no difference. */}}
{{- define "plumbline.webhook" -}}
{{- $root := index . 0 -}}
admissionReviewVersions: [v1]
sideEffects: NoneOnDryRun
matchPolicy: Equivalent
timeoutSeconds: {{ $root.Values.webhook.timeoutSeconds }}
clientConfig:
  service:
    name: {{ include "plumbline.name" $root }}
    namespace: {{ $root.Release.Namespace | quote }}
    port: {{ $root.Values.service.port }}
    path: /{{ index . 1 }}
{{- end -}}

{{/* Match conditions that pass over Karpenter's own writes, and objects that are being deleted already. */}}
{{- define "plumbline.othersWritesToLiveObjects" -}}
- name: not-karpenter
  expression: {{ printf "!(request.userInfo.username in %s)" (toJson (include "plumbline.config" . | fromYaml).karpenterUsers) | quote }}
- name: not-deleting
  expression: "oldObject == null || !has(oldObject.metadata.deletionTimestamp)"
{{- end -}}

{{/* A match condition that passes over an update which cannot change the verdict. A deletion has no object to test. */}}
{{- define "plumbline.changesWhatIsJudged" -}}
- name: changes-spec-or-our-annotations
  expression: >-
    oldObject == null || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec ||
    ['plumbline/ignore', 'plumbline/strip'].exists(key,
    (has(object.metadata.annotations) && key in object.metadata.annotations ? object.metadata.annotations[key] : '') !=
    (has(oldObject.metadata.annotations) && key in oldObject.metadata.annotations ? oldObject.metadata.annotations[key] : ''))
{{- end -}}

{{/*
Takes a container's memory limit, and gives nine tenths of it in bytes, or nothing if there is no limit.
The downward API could give only the whole limit, which leaves no room for memory that the Go runtime does not count.
*/}}
{{- define "plumbline.goMemoryLimit" -}}
{{- $quantity := toString (default "0" .) -}}
{{- $suffix := regexFind "[A-Za-z]+$" $quantity -}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "m" 1e-3 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 -}}
{{- with mulf (trimSuffix $suffix $quantity) (get $units $suffix) 0.9 | int64 }}{{ . }}{{ end -}}
{{- end -}}
