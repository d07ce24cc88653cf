{{- $namespace := include "wheelhouse.workspacesNamespace" . }}
{{- if and .Values.workspaces.createNamespace (ne $namespace .Release.Namespace) }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote $namespace }}
  labels: {{- include "wheelhouse.labels" . | nindent 4 }}
    pod-security.kubernetes.io/enforce: restricted
  annotations:
    # Every workspace's volume would go with it.
    helm.sh/resource-policy: keep
{{- end }}
{{- with .Values.workspaces.quota }}
---
apiVersion: v1
kind: ResourceQuota
metadata: {{- include "wheelhouse.workspacesMetadata" $ | nindent 2 }}
spec:
  hard: {{ toJson . }}
{{- end }}
