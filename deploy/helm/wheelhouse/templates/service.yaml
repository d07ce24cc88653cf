apiVersion: v1
kind: Service
metadata: {{- include "wheelhouse.metadata" . | nindent 2 }}
spec:
  selector: {{- include "wheelhouse.serverLabels" . | nindent 4 }}
  ports:
    - { name: http, port: 4280, targetPort: http }
    {{- range include "wheelhouse.previewPorts" . | fromJsonArray }}
    - { name: preview-{{ . }}, port: {{ . }}, targetPort: preview-{{ . }} }
    {{- end }}
