variable "weight" {
  default = 1
}

locals {
  name = "first"
  cpu  = 10
}

resource "kubernetes_manifest" "pool" {
  manifest = {
    apiVersion = "karpenter.sh/v1"
    kind       = "NodePool"
    metadata   = { name = local.name }
    spec       = { weight = var.weight, limits = { cpu = local.cpu } }
  }
}

resource "kubernetes_manifest" "batch" {
  count = 2
  manifest = {
    apiVersion = "karpenter.sh/v1"
    kind       = "NodePool"
    metadata   = { name = "batch-${count.index}" }
    spec       = { weight = 1 }
  }
}
