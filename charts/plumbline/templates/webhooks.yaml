{{- $certManager := .Values.certificates.certManager -}}
{{- range $kind, $route := dict "Mutating" "mutate" "Validating" "validate" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
{{ include "plumbline.metadata" (list $ "" "") }}
  {{- if and $certManager.enabled (not $certManager.handover) }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/{{ include "plumbline.name" $ }}
  {{- end }}
webhooks:
  - name: pools.{{ $route }}.plumbline
    {{- include "plumbline.webhook" (list $ $route) | nindent 4 }}
    failurePolicy: {{ $.Values.webhook.failurePolicy }}
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodepools], operations: [CREATE, UPDATE], scope: Cluster}
      - {apiGroups: [karpenter.sh], apiVersions: [v1alpha1], resources: [nodeoverlays], operations: [CREATE, UPDATE], scope: Cluster}
    # These keep Karpenter's writes and the removal of finalizers working under Fail, even with no replica alive.
    matchConditions:
      {{- include "plumbline.othersWritesToLiveObjects" $ | nindent 6 }}
      {{- include "plumbline.changesWhatIsJudged" $ | nindent 6 }}
  - name: claims.{{ $route }}.plumbline
    {{- include "plumbline.webhook" (list $ $route) | nindent 4 }}
    failurePolicy: Ignore
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodeclaims], operations: [CREATE], scope: Cluster}
  {{- if and (eq $route "validate") $.Values.karpenter.nodeClasses }}
  - name: classes.validate.plumbline
    {{- include "plumbline.webhook" (list $ $route) | nindent 4 }}
    failurePolicy: Ignore
    rules:
      {{- range $.Values.karpenter.nodeClasses }}
      - {apiGroups: [{{ .group | quote }}], apiVersions: ["*"], resources: [{{ .resource | quote }}], operations: [CREATE, UPDATE], scope: Cluster}
      {{- end }}
    matchConditions:
      {{- include "plumbline.othersWritesToLiveObjects" $ | nindent 6 }}
      {{- include "plumbline.changesWhatIsJudged" $ | nindent 6 }}
  {{- end }}
  {{- if eq $route "validate" }}
  - name: scale.validate.plumbline
    {{- include "plumbline.webhook" (list $ $route) | nindent 4 }}
    failurePolicy: Ignore
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodepools/scale], operations: [UPDATE], scope: Cluster}
    matchConditions:
      {{- include "plumbline.othersWritesToLiveObjects" $ | nindent 6 }}
  - name: deletions.validate.plumbline
    {{- include "plumbline.webhook" (list $ $route) | nindent 4 }}
    failurePolicy: Ignore
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodepools], operations: [DELETE], scope: Cluster}
      - {apiGroups: [karpenter.sh], apiVersions: [v1alpha1], resources: [nodeoverlays], operations: [DELETE], scope: Cluster}
      {{- range $.Values.karpenter.nodeClasses }}
      - {apiGroups: [{{ .group | quote }}], apiVersions: ["*"], resources: [{{ .resource | quote }}], operations: [DELETE], scope: Cluster}
      {{- end }}
    matchConditions:
      {{- include "plumbline.othersWritesToLiveObjects" $ | nindent 6 }}
  {{- end }}
  {{- if and (eq $route "mutate") $.Values.loadBalancerLabel.enabled }}
  - name: nodes.mutate.plumbline
    {{- include "plumbline.webhook" (list $ "mutate-node") | nindent 4 }}
    failurePolicy: Ignore
    rules:
      - {apiGroups: [""], apiVersions: [v1], resources: [nodes], operations: [UPDATE], scope: Cluster}
    objectSelector:
      matchExpressions:
        - {key: node.kubernetes.io/exclude-from-external-load-balancers, operator: In, values: [karpenter]}
  {{- end }}
{{- end }}
