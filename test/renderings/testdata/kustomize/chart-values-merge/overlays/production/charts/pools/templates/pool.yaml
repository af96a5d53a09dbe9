apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {{ .Release.Name }}
spec:
  weight: {{ .Values.weight }}
  limits: {cpu: {{ .Values.cpu }}}
