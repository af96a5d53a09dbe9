resource "kubernetes_manifest" "other" {
  manifest = {
    apiVersion = "karpenter.sh/v1"
    kind       = "NodePool"
    metadata   = { name = "other" }
    spec       = { weight = 3 }
  }
}
