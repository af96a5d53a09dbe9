apiVersion: v1
kind: Namespace
metadata:
  name: plumbline
  labels:
    pod-security.kubernetes.io/enforce: restricted
