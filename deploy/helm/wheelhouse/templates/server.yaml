{{- $pod := include "wheelhouse.serverPod" . }}
{{- $labels := include "wheelhouse.serverLabels" . | fromYaml }}
apiVersion: apps/v1
{{- if and .Values.server.standby (not .Values.server.maintenance) }}
{{- if not .Values.database.secret }}
{{- fail "server.standby needs PostgreSQL. Set database.secret." }}
{{- end }}
{{- /*
A standby is never Ready, and helm --wait and rolling updates both wait for every pod of a Deployment to be.
Neither waits for an OnDelete StatefulSet. That never replaces its pods, so each change makes one of a new name.
*/}}
{{- $revision := print $pod (toJson .Values.server.podAnnotations) | sha256sum | trunc 8 }}
{{- $_ := set $labels "wheelhouse/revision" $revision }}
kind: StatefulSet
metadata:
  name: {{ include "wheelhouse.name" . }}-{{ $revision }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "wheelhouse.labels" . | nindent 4 }}
spec:
  replicas: 2
  serviceName: {{ include "wheelhouse.name" . }}
  podManagementPolicy: Parallel
  updateStrategy: { type: OnDelete }
{{- else }}
kind: Deployment
metadata: {{- include "wheelhouse.metadata" . | nindent 2 }}
spec:
  replicas: 1
  # A new server cannot be Ready while the old one holds the database.
  strategy: { type: Recreate }
{{- end }}
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata:
      labels: {{ toJson $labels }}
      annotations: {{ toJson .Values.server.podAnnotations }}
    spec: {{- $pod | nindent 6 }}
