name: "{{ .Values.team }}-pool"
team: web
weight: 5
