apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {{ .Values.global.team }}
spec:
  weight: {{ .Values.weight }}
