variable "name" {
  default = "default"
}

variable "weight" {
  type    = number
  default = 1
}

variable "cpu" {
  default = 1
}

variable "memory" {
  default = "1Gi"
}

variable "gpus" {
  default = 1
}

resource "kubernetes_manifest" "pool" {
  manifest = {
    apiVersion = "karpenter.sh/v1"
    kind       = "NodePool"
    metadata   = { name = var.name }
    spec       = { weight = var.weight, limits = { cpu = var.cpu, memory = var.memory, "nvidia.com/gpu" = var.gpus } }
  }
}
