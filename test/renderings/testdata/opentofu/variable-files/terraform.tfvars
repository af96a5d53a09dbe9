name   = "general"
weight = 2
cpu    = 2
memory = "2Gi"
