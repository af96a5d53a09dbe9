resources: [../../base]
namePrefix: eu-
nameSuffix: -v2
namespace: karpenter
