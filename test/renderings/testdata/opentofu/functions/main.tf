locals {
  results = {
    sum          = sum([1, 2.5, "3"])
    index        = index(["a", "b", "c"], "c")
    base64decode = base64decode("c3BvdA==")
    matchkeys    = matchkeys(["a", "b", "c"], ["x", "y", "x"], ["x"])
    transpose    = transpose({ a = ["x", "y"], b = ["y"] })
    lookup       = [lookup({ a = 1 }, "a"), lookup({ a = 1 }, "b", 2)]
    log          = log(16, 2)
    urlencode    = urlencode("a b/c&é")
    filebase64   = filebase64("${path.module}/user-data.txt")
    coalesce     = coalesce("", null, "b")
    element      = element(["a", "b"], 3)
    attempt      = [try({ a = 1 }.b, 2), can(tonumber("x"))]
    format       = format("%s-%03d", "pool", 7)
    replace      = replace("m5.large", "/^(\\w+)\\..*/", "$1")
    yaml         = yamldecode(yamlencode({ on = "yes", n = 1 }))
    sets         = setsubtract(["c", "b", "a"], ["b"])
    fileset      = fileset(path.module, "*.txt")
    length       = length("zoné")
    grouped      = { for s in ["m5", "c5", "m6"] : substr(s, 0, 1) => s... }
    division     = 10 / 4
    unified      = true ? 1 : "a"
  }
}

resource "kubernetes_manifest" "class" {
  for_each = local.results
  manifest = {
    apiVersion = "karpenter.k8s.aws/v1"
    kind       = "EC2NodeClass"
    metadata   = { name = each.key }
    spec       = { userData = jsonencode(each.value) }
  }
}
