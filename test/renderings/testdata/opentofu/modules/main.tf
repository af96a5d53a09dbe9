module "pool" {
  source   = "./modules/pool"
  for_each = { general = { weight = 10 }, batch = { zones = ["eu-west-1c", "eu-west-1b", "eu-west-1c"] } }
  name     = each.key
  settings = each.value
}
