# The pool admits the overlay's value, and Karpenter still never applies the overlay.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: gpu
spec:
  weight: 10
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
      taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
      requirements:
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [g5, g6]}
        - {key: nvidia.com/device-plugin.config, operator: Exists}
---
apiVersion: karpenter.sh/v1alpha1
kind: NodeOverlay
metadata:
  name: gpu-slices
spec:
  requirements:
    - {key: nvidia.com/device-plugin.config, operator: In, values: [slices-4]}
  capacity: {nvidia.com/gpu.shared: 4}
