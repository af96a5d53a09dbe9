weight: {{ mul .Values.weight 2 }}
