{{- $name := include "plumbline.name" . -}}
{{- $selfManaged := not .Values.certificates.certManager.enabled -}}
{{- $readsWorkloads := .Values.workloads.enabled -}}
{{- $namespaceExists := or (eq .Values.karpenter.namespace "kube-system") .Values.karpenter.namespaceExists -}}
{{- /*
A Role needs its namespace to exist, and Kustomize moves it along with the rest. So Roles in other namespaces are used only
where they keep something from the server: one that reads all pods learns little more from all Deployments.
*/ -}}
{{- $rolesElsewhere := and $namespaceExists (not $readsWorkloads) -}}
apiVersion: v1
kind: ServiceAccount
{{ include "plumbline.metadata" (list . "" .Release.Namespace) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "plumbline.metadata" (list . "" "") }}
rules:
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch]}
  - {apiGroups: [karpenter.sh], resources: [nodepools, nodeoverlays], verbs: [get, list, watch]}
  - {apiGroups: [karpenter.sh], resources: [nodeclaims], verbs: [list, watch]}
  {{- range .Values.karpenter.nodeClasses }}
  - {apiGroups: [{{ .group | quote }}], resources: [{{ .resource | quote }}], verbs: [get, list, watch]}
  {{- end }}
  {{- if $readsWorkloads }}
  - {apiGroups: [""], resources: [pods, nodes, persistentvolumeclaims, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [apps], resources: [daemonsets], verbs: [list, watch]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [volumeattachments], verbs: [list]}
  {{- end }}
  {{- if not $rolesElsewhere }}
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  {{- end }}
  {{- if or $selfManaged .Values.certificates.certManager.handover }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [{{ $name }}]
    verbs: [get, list, watch, patch]
  {{- end }}
---
{{ include "plumbline.binding" (list . "" "" "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "plumbline.metadata" (list . "" .Release.Namespace) }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ $name }}], verbs: [get, update]}
  # The server makes its Lease, since Argo CD syncs none. A create cannot be limited by name.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  {{- if $selfManaged }}
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $name }}-ca], verbs: [get, list, watch, update]}
  {{- end }}
---
{{ include "plumbline.binding" (list . "" .Release.Namespace "") }}
{{- if $rolesElsewhere }}
---
# Events on cluster-scoped objects live in the default namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "plumbline.metadata" (list . "-events" "default") }}
rules:
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
{{ include "plumbline.binding" (list . "-events" "default" "") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "plumbline.metadata" (list . "-controller" .Values.karpenter.namespace) }}
rules:
  - {apiGroups: [apps], resources: [deployments], verbs: [list]}
---
{{ include "plumbline.binding" (list . "-controller" .Values.karpenter.namespace "") }}
{{- end }}
