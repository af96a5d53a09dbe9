apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: old
spec:
  weight: {{ .Values.weight }}
