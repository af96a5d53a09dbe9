apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {{ .Chart.Name }}
spec:
  weight: {{ .Values.weight }}
