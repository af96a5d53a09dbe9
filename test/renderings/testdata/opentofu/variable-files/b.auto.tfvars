memory = "5Gi"
