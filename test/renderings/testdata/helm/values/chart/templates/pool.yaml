apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
  labels: {{- include "pools.labels" . | nindent 4 }}
spec:
  weight: {{ .Values.weight }}
  limits: {{- toYaml .Values.limits | nindent 4 }}
  template:
    spec:
      requirements:
        - {key: topology.kubernetes.io/zone, operator: In, values: {{ toJson .Values.zones }}}
        - {key: karpenter.sh/capacity-type, operator: In, values: [{{ ternary "spot" "on-demand" .Values.spot }}]}
