- id: plumbline
  name: plumbline check
  description: Find what Karpenter accepts and then fails on
  entry: plumbline check
  language: golang
  files: '(?i)\.(ya?ml|json)$'
  # One run sees all the changed files, which the rules on pairs of objects need.
  require_serial: true
