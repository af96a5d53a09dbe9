cpu: 900
