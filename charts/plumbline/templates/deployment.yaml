{{- $name := include "plumbline.name" . -}}
{{- $certManager := .Values.certificates.certManager.enabled -}}
{{- /* IPv6 needs the brackets, and IPv4 allows them. */ -}}
{{- $host := ternary "" (printf "[%s]" .Values.bindAddress) (empty .Values.bindAddress) -}}
apiVersion: apps/v1
kind: Deployment
{{ include "plumbline.metadata" (list . "" .Release.Namespace) }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    type: RollingUpdate
    # On the host's network a new pod may need the old one's ports.
    rollingUpdate: {{ ternary "{maxSurge: 0, maxUnavailable: 1}" "{maxSurge: 1, maxUnavailable: 0}" .Values.hostNetwork }}
  selector:
    matchLabels:
      {{- include "plumbline.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "plumbline.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/config" (include "plumbline.config" . | sha256sum)) .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      priorityClassName: {{ .Values.priorityClassName | quote }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      {{- if .Values.affinity }}
      affinity: {{ toJson .Values.affinity }}
      {{- else if .Values.avoidKarpenterNodes }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: karpenter.sh/nodepool, operator: DoesNotExist}
      {{- end }}
      topologySpreadConstraints:
        {{- range list "topology.kubernetes.io/zone" "kubernetes.io/hostname" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "plumbline.selector" $ | nindent 14 }}
        {{- end }}
      {{- include "plumbline.podSpec" . | trim | nindent 6 }}
        {{- if $certManager }}
        - name: tls
          secret:
            secretName: {{ $name }}-tls
            # Naming the keys makes the pod wait until they are issued.
            items:
              - {key: tls.crt, path: tls.crt}
              - {key: tls.key, path: tls.key}
              {{- if .Values.certificates.certManager.handover }}
              - {key: ca.crt, path: ca.crt}
              {{- end }}
        {{- end }}
      containers:
        - name: webhook
          args:
            - --config=/etc/plumbline/config/config.yaml
            - --name={{ $name }}
            - --namespace=$(POD_NAMESPACE)
            - --karpenter-namespace={{ .Values.karpenter.namespace }}
            - {{ ternary "--cert-dir=/etc/plumbline/tls" (printf "--ca-secret=%s-ca" $name) $certManager }}
            {{- if and $certManager .Values.certificates.certManager.handover }}
            - --publish-ca
            {{- end }}
            - "--webhook-bind-address={{ $host }}:{{ .Values.ports.webhook }}"
            - "--health-probe-bind-address={{ $host }}:{{ .Values.ports.health }}"
            - "--metrics-bind-address={{ $host }}:{{ .Values.ports.metrics }}"
            - --leader-elect
            - --audit-interval={{ .Values.audit.interval }}
            - --shutdown-delay=5s
            - --log-level={{ .Values.logLevel }}
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {apiVersion: v1, fieldPath: status.podIP}
            # Not written into the argument, which Kustomize would leave as it is when it moves the pods.
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}
            {{- with include "plumbline.goMemoryLimit" ((.Values.resources).limits).memory }}
            - {name: GOMEMLIMIT, value: {{ quote . }}}
            {{- end }}
          ports:
            {{- range $port, $number := .Values.ports }}
            - {name: {{ $port }}, containerPort: {{ $number }}, protocol: TCP}
            {{- end }}
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          {{- include "plumbline.container" . | nindent 10 }}
            {{- if $certManager }}
            - {name: tls, mountPath: /etc/plumbline/tls, readOnly: true}
            {{- end }}
---
apiVersion: v1
kind: ConfigMap
{{ include "plumbline.metadata" (list . "" .Release.Namespace) }}
data:
  config.yaml: |
    {{- include "plumbline.config" . | nindent 4 }}
---
apiVersion: v1
kind: Service
{{ include "plumbline.metadata" (list . "" .Release.Namespace) }}
spec:
  selector:
    {{- include "plumbline.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: {{ .Values.service.port }}, targetPort: webhook, protocol: TCP}
    - {name: metrics, port: {{ .Values.ports.metrics }}, targetPort: metrics, protocol: TCP}
{{- if .Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "plumbline.metadata" (list . "" .Release.Namespace) }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "plumbline.selector" . | nindent 6 }}
{{- end }}
