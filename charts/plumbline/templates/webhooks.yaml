{{- range $kind, $route := dict "Mutating" "mutate" "Validating" "validate" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ $kind }}WebhookConfiguration
{{ include "plumbline.metadata" (list $ "" "") }}
  {{- if $.Values.certificates.certManager.enabled }}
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
      - name: not-karpenter
        expression: {{ printf "!(request.userInfo.username in %s)" (toJson (include "plumbline.config" $ | fromYaml).karpenterUsers) | quote }}
      - name: not-deleting
        expression: "oldObject == null || !has(oldObject.metadata.deletionTimestamp)"
      - name: changes-spec-or-our-annotations
        expression: >-
          oldObject == null || !has(object.spec) || !has(oldObject.spec) || object.spec != oldObject.spec ||
          ['plumbline/ignore', 'plumbline/strip'].exists(key,
          (has(object.metadata.annotations) && key in object.metadata.annotations ? object.metadata.annotations[key] : '') !=
          (has(oldObject.metadata.annotations) && key in oldObject.metadata.annotations ? oldObject.metadata.annotations[key] : ''))
  - name: claims.{{ $route }}.plumbline
    {{- include "plumbline.webhook" (list $ $route) | nindent 4 }}
    failurePolicy: Ignore
    rules:
      - {apiGroups: [karpenter.sh], apiVersions: [v1], resources: [nodeclaims], operations: [CREATE], scope: Cluster}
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
