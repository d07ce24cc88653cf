{{/* Short enough for a StatefulSet, whose pods' labels add two hashes to it. */}}
{{- define "wheelhouse.name" -}}
{{- ternary .Release.Name (printf "%s-wheelhouse" .Release.Name) (contains "wheelhouse" .Release.Name) | trunc 43 | trimSuffix "-" -}}
{{- end }}

{{- define "wheelhouse.workspacesNamespace" -}}
{{- .Values.workspaces.namespace | default (printf "%s-workspaces" .Release.Namespace) -}}
{{- end }}

{{- define "wheelhouse.image" -}}
{{- required "Set image.repository to where you pushed the image of deploy/Dockerfile." .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion -}}
{{- end }}

{{- define "wheelhouse.baseUrl" -}}
{{- required "Set baseUrl to the address that people open, such as https://ide.example.com/." .Values.baseUrl -}}
{{- end }}

{{- define "wheelhouse.releaseLabels" -}}
app.kubernetes.io/name: wheelhouse
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "wheelhouse.serverLabels" -}}
{{ include "wheelhouse.releaseLabels" . }}
app.kubernetes.io/component: server
{{- end }}

{{/* The server gives its pods the component's label itself. */}}
{{- define "wheelhouse.runnerLabels" -}}
{{ include "wheelhouse.releaseLabels" . }}
app.kubernetes.io/component: runner
{{- end }}

{{- define "wheelhouse.labels" -}}
{{ include "wheelhouse.releaseLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{/* The metadata of an object beside the server. */}}
{{- define "wheelhouse.metadata" -}}
name: {{ include "wheelhouse.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels: {{- include "wheelhouse.labels" . | nindent 2 }}
{{- end }}

{{/* The metadata of an object beside the workspaces. */}}
{{- define "wheelhouse.workspacesMetadata" -}}
name: {{ include "wheelhouse.name" . }}-workspaces
namespace: {{ include "wheelhouse.workspacesNamespace" . | quote }}
labels: {{- include "wheelhouse.labels" . | nindent 2 }}
{{- end }}

{{/* A JSON list, which is empty without previews. */}}
{{- define "wheelhouse.previewPorts" -}}
{{- untilStep 4100 (add 4100 (empty .Values.previews.url | ternary 0 .Values.previews.count) | int) 1 | toJson -}}
{{- end }}

{{- define "wheelhouse.hostOf" -}}
{{- (urlParse .).hostname | lower -}}
{{- end }}
