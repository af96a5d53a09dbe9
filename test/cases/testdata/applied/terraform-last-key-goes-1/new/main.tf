variable "pools" { type = set(string) }
resource "kubectl_manifest" "p" {
  for_each = var.pools
  yaml_body = yamlencode({apiVersion="karpenter.sh/v1",kind="NodePool",metadata={name=each.key},spec={template={spec={nodeClassRef={group="karpenter.k8s.aws",kind="EC2NodeClass",name="m"},requirements=[]}}}})
}
