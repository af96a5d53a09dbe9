variable "name" {}

variable "settings" {
  type = object({ weight = optional(number, 1), zones = optional(set(string), []) })
}

resource "kubectl_manifest" "pool" {
  yaml_body = templatefile("${path.module}/pool.yaml.tftpl", merge(var.settings, { name = var.name }))
}

resource "kubectl_manifest" "class" {
  yaml_body = <<-YAML
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata:
      name: ${var.name}
    spec:
      tags: ${jsonencode({ module = basename(abspath(path.module)) })}
  YAML
}
