apiVersion: v2
name: plumbline
description: An admission webhook for Karpenter's NodePools, NodeClaims and NodeOverlays
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
