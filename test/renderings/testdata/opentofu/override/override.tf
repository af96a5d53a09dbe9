variable "weight" {
  default = 50
}

locals {
  name = "overridden"
}
