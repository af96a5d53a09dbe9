resource "kubernetes_manifest" "batch" {
  manifest = {
    apiVersion = "karpenter.sh/v1"
    kind       = "NodePool"
    metadata   = { name = "batch-${count.index}" }
    spec       = { weight = 7 }
  }
}
