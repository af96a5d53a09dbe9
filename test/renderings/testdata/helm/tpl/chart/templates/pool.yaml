apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: {{ tpl .Values.name . }}
spec:
  {{- tpl (.Files.Get "files/spec.tpl") . | nindent 2 }}
