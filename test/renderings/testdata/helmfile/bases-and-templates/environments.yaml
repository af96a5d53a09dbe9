environments:
  staging:
    values: [{weight: 5}]
  production:
    values: [{weight: 50}]
