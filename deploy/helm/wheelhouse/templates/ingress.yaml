{{- if .Values.ingress.enabled }}
{{- if not .Values.trustedProxies }}
{{- fail "Set trustedProxies to the range that the ingress controller connects from. Without it, everyone shares one address in rate limits and the audit log." }}
{{- end }}
{{- $baseUrl := include "wheelhouse.baseUrl" . }}
{{- $previews := dict }}
{{- range include "wheelhouse.previewPorts" . | fromJsonArray }}
{{- $_ := set $previews (replace "{port}" (toString .) $.Values.previews.url | include "wheelhouse.hostOf") . }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- include "wheelhouse.metadata" . | nindent 2 }}
  annotations: {{- toYaml .Values.ingress.annotations | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- /* Without a Secret, the controller's own certificate is used. */}}
  {{- if hasPrefix "https:" $baseUrl }}
  tls:
    - hosts: [{{ include "wheelhouse.hostOf" $baseUrl | quote }}]
      {{- with .Values.ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
    {{- if $previews }}
    - hosts: {{ keys $previews | sortAlpha | toJson }}
      {{- with .Values.previews.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
    {{- end }}
  {{- end }}
  rules:
    - host: {{ include "wheelhouse.hostOf" $baseUrl | quote }}
      http:
        paths:
          - path: {{ (urlParse $baseUrl).path | trimSuffix "/" | default "/" | quote }}
            pathType: Prefix
            backend:
              service: { name: {{ include "wheelhouse.name" . }}, port: { name: http } }
    {{- range $host, $port := $previews }}
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "wheelhouse.name" $ }}, port: { name: preview-{{ $port }} } }
    {{- end }}
{{- end }}
