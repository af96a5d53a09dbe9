- id: plumbline
  name: plumbline check
  description: Find what Karpenter accepts and then fails on
  entry: plumbline check --changed
  language: golang
  files: '(?i)(\.(ya?ml|json|tf|tofu|tfvars|tftpl|tpl|tmpl|gotmpl|j2)|(^|/)Kustomization)$'
  # Each run reads the whole repository, so one is enough.
  require_serial: true
  # pre-commit names no deleted file, and shows what a hook prints only if it fails.
  always_run: true
  verbose: true
