# The values that the release's schema allowed, away from their defaults.
image: {repository: registry.example/plumbline, tag: edge, digest: "sha256:0123", pullPolicy: Always}
imagePullSecrets: [{name: registry}]
fullnameOverride: guard
config:
  version: 1
  rules: {random-label: error, limit: off, duration: "off"}
  warnOnly: true
  exemptUsers: [admin]
  karpenterUsers: [controller]
  strip: lossless
  release: aws/1.14.1
  targetRelease: aws/1.8.6
  overlaysReadPoolRequirements: true
  minValuesPolicy: BestEffort
catalog: {configMap: types, key: types.yaml}
karpenter:
  namespace: infra
  serviceAccount: controller
  namespaceExists: true
  nodeClasses: [{group: karpenter.example.com, resource: examplenodeclasses}]
workloads: {enabled: false}
webhook: {failurePolicy: Fail, timeoutSeconds: 10}
loadBalancerLabel: {enabled: true}
certificates:
  certManager:
    enabled: true
    issuerRef: {name: company, kind: ClusterIssuer, group: cert-manager.io}
audit: {interval: 1h}
logLevel: debug
replicas: 3
priorityClassName: ""
resources: {limits: {memory: 1Gi}}
podDisruptionBudget: {enabled: false}
avoidKarpenterNodes: false
affinity: {podAntiAffinity: {}}
nodeSelector: {pool: system}
tolerations: [{operator: Exists}]
podAnnotations: {team: platform}
podLabels: {team: platform}
hostNetwork: true
bindAddress: $(POD_IP)
ports: {webhook: 10260, health: 10261, metrics: 10262}
service: {port: 8443}
networkPolicy: {enabled: true, webhookFrom: [{podSelector: {}}], metricsFrom: [{podSelector: {}}]}
serviceMonitor: {enabled: true, interval: 1m, labels: {release: prometheus}}
prometheusRule: {enabled: true, labels: {release: prometheus}}
preflight: {to: aws/1.8.6, schedule: "0 * * * *"}
global: {}
enabled: true
