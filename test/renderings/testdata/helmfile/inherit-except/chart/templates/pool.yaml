apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {{ .Release.Name }}
  annotations: {namespace: {{ .Release.Namespace }}}
spec:
  weight: {{ .Values.weight }}
  limits: {{ toJson .Values.limits }}
  template:
    metadata:
      labels: {{ toJson .Values.labels }}
    spec:
      requirements:
        - {key: topology.kubernetes.io/zone, operator: In, values: {{ toJson .Values.zones }}}
