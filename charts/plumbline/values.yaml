image:
  # The chart that `make release` packages has its image's name here. In a clone, name an image that you built.
  repository: plumbline
  # The default is the packaged image's digest, or else the chart's appVersion. A digest takes the place of the tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []
fullnameOverride: ""

# The configuration file, as docs/configuration.md describes it.
config: {}
  # warnOnly: true
  # targetRelease: aws/1.8.6
  # rules: {budget-gap: error}

# An existing ConfigMap that holds an instance catalog.
catalog:
  configMap: ""
  key: catalog.json

karpenter:
  # Where the controller runs. Its Deployment is read there, and its service account is never refused.
  namespace: kube-system
  serviceAccount: karpenter
  # With workloads off, set this if that namespace exists. The server may then list Deployments there alone.
  namespaceExists: false
  # The NodeClass resources that are read and checked. Add your provider's if it is not here.
  nodeClasses:
    - {group: karpenter.k8s.aws, resource: ec2nodeclasses}
    - {group: karpenter.azure.com, resource: aksnodeclasses}
    - {group: eks.amazonaws.com, resource: nodeclasses}

workloads:
  # Let the server read pods, nodes and volumes, so that it can name the workloads that a change strands.
  # Whoever can read pods can read the literal values of their environment variables.
  enabled: true

webhook:
  # For writes of pools and overlays. Claims, NodeClasses, Nodes and deletions always pass while the webhook is down.
  failurePolicy: Ignore
  timeoutSeconds: 5

# Rewrite Karpenter's value of node.kubernetes.io/exclude-from-external-load-balancers to "true".
loadBalancerLabel:
  enabled: false

certificates:
  certManager:
    # Have cert-manager issue the certificate. Otherwise the replicas manage their own.
    enabled: false
    # Your own issuer, as {name, kind}. It must fill in ca.crt. By default the chart makes a CA.
    issuerRef: {}
    # Set this for the one upgrade that turns cert-manager on, so that old and new pods are both trusted meanwhile.
    handover: false

audit:
  # The longest time between audits. 0s turns the audit off.
  interval: 10m

logLevel: info
replicas: 2
priorityClassName: system-cluster-critical
resources:
  requests: {cpu: 50m, memory: 64Mi}
  limits: {memory: 256Mi}
podDisruptionBudget:
  enabled: true
# Turn this off on EKS Auto Mode, where Karpenter makes every node.
avoidKarpenterNodes: true
# An affinity given here takes the place of the one above.
affinity: {}
nodeSelector:
  kubernetes.io/os: linux
tolerations:
  - {key: CriticalAddonsOnly, operator: Exists}
podAnnotations: {}
podLabels: {}

# For networks where the API server cannot reach pods. The restricted Pod Security profile forbids it.
hostNetwork: false
# The address to listen on. Empty means all; "$(POD_IP)" means the pod's own.
bindAddress: ""
ports:
  webhook: 9443
  health: 8081
  metrics: 8080
service:
  port: 443

networkPolicy:
  enabled: false
  # NetworkPolicy peers. Empty allows any source, since the API server's address differs between clusters.
  webhookFrom: []
  metricsFrom: []

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

preflight:
  # Name a Karpenter release to run `plumbline preflight --to` from a CronJob. Each Job fails if the move is not safe.
  to: ""
  schedule: "*/15 * * * *"
