apiVersion: v2
name: plumbline
description: An admission webhook for Karpenter's NodePools, NodeClaims and NodeOverlays
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.29.0-0"
