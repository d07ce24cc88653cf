{{/* The variables that follow from the values, as a map. */}}
{{- define "wheelhouse.variables" -}}
{{- $workspaces := .Values.workspaces }}
{{- $pod := deepCopy $workspaces.pod }}
{{- $_ := set $pod "labels" (merge (include "wheelhouse.releaseLabels" . | fromYaml) ($pod.labels | default dict)) }}
{{- $_ := set $pod "imagePullPolicy" .Values.image.pullPolicy }}
{{- range .Values.image.pullSecrets }}
{{- $_ := set $pod "imagePullSecrets" (append ($pod.imagePullSecrets | default list) (dict "name" .)) }}
{{- end }}
{{- $resources := dict }}
{{- range $kind, $amounts := $workspaces.resources }}
{{- $_ := set $resources $kind dict }}
{{- range $name, $amount := $amounts }}
{{- $_ := set (get $resources $kind) $name (toJson $amount | trimAll "\"") }}
{{- end }}
{{- end }}
WHEELHOUSE_KUBERNETES_IMAGE: {{ $workspaces.image | default (include "wheelhouse.image" .) | quote }}
WHEELHOUSE_KUBERNETES_NAMESPACE: {{ include "wheelhouse.workspacesNamespace" . | quote }}
WHEELHOUSE_KUBERNETES_RESOURCES: {{ toJson $resources | quote }}
WHEELHOUSE_KUBERNETES_POD: {{ toJson $pod | quote }}
WHEELHOUSE_KUBERNETES_STORAGE: {{ $workspaces.size | quote }}
WHEELHOUSE_KUBERNETES_IDLE_SECONDS: {{ int $workspaces.idleSeconds | quote }}
WHEELHOUSE_KUBERNETES_START_SECONDS: {{ int $workspaces.startSeconds | quote }}
{{- with $workspaces.storageClass }}
WHEELHOUSE_KUBERNETES_STORAGE_CLASS: {{ quote . }}
{{- end }}
{{- with .Values.trustedProxies }}
WHEELHOUSE_PROXIES: {{ join "," . | quote }}
{{- end }}
{{- with include "wheelhouse.previewPorts" . | fromJsonArray }}
WHEELHOUSE_PREVIEW_PORTS: "{{ first . }}-{{ last . }}"
WHEELHOUSE_PREVIEW_URL: {{ trimSuffix "/" $.Values.previews.url | quote }}
{{- end }}
{{- end }}

{{- define "wheelhouse.serverPod" -}}
serviceAccountName: {{ include "wheelhouse.name" . }}
automountServiceAccountToken: true
# A Service named wheelhouse would otherwise set variables that start with WHEELHOUSE_.
enableServiceLinks: false
terminationGracePeriodSeconds: 15
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  # Otherwise each start would open the key file to the group.
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: { type: RuntimeDefault }
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key := list "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $.Values.server $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- if .Values.server.standby }}
{{- $servers := dict "topologyKey" "kubernetes.io/hostname" "labelSelector" (dict "matchLabels" (include "wheelhouse.serverLabels" . | fromYaml)) }}
affinity:
  {{- if eq .Values.data.accessMode "ReadWriteMany" }}
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - { weight: 100, podAffinityTerm: {{ toJson $servers }} }
  {{- else }}
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - {{ toJson $servers }}
  {{- end }}
{{- end }}
containers:
  - name: server
    image: {{ include "wheelhouse.image" . | quote }}
    imagePullPolicy: {{ .Values.image.pullPolicy }}
    {{- if .Values.server.maintenance }}
    command: [tini, --, sleep, infinity]
    {{- else }}
    args:
      - /workspace
      - --team
      - --host=0.0.0.0
      # The volume's own root belongs to root, and may hold lost+found.
      - --data-dir=/data/wheelhouse
      - {{ printf "--base-url=%s" (include "wheelhouse.baseUrl" .) | quote }}
      - --no-open
    {{- end }}
    env:
      {{- $variables := include "wheelhouse.variables" . | fromYaml }}
      {{- range $name, $_ := .Values.env }}
      {{- if or (hasKey $variables $name) (eq $name "DATABASE_URL") }}
      {{- fail (printf "Remove env.%s: the chart sets it from its own values." $name) }}
      {{- end }}
      {{- end }}
      {{- range $name, $value := merge $variables .Values.env }}
      - name: {{ quote $name }}
        {{- /* Kubernetes would expand $(NAME). */}}
        value: {{ replace "$" "$$" $value | quote }}
      {{- end }}
      {{- with .Values.database.secret }}
      - name: DATABASE_URL
        valueFrom:
          secretKeyRef: { name: {{ quote . }}, key: {{ quote $.Values.database.key }} }
      {{- end }}
    {{- with .Values.envSecrets }}
    envFrom:
      {{- range . }}
      - secretRef: { name: {{ quote . }} }
      {{- end }}
    {{- end }}
    ports:
      - { name: http, containerPort: 4280 }
      {{- range include "wheelhouse.previewPorts" . | fromJsonArray }}
      - { name: preview-{{ . }}, containerPort: {{ . }} }
      {{- end }}
    {{- if not .Values.server.maintenance }}
    # Ten minutes, for a migration of a large database.
    startupProbe:
      httpGet: { path: /health, port: http }
      periodSeconds: 2
      failureThreshold: 300
    livenessProbe:
      httpGet: { path: /health, port: http }
      timeoutSeconds: 5
      failureThreshold: 6
    # Often, since traffic reaches a standby that took over only after this passes.
    readinessProbe:
      httpGet: { path: /ready, port: http }
      periodSeconds: 2
      timeoutSeconds: 5
    {{- end }}
    resources: {{ toJson .Values.server.resources }}
    terminationMessagePolicy: FallbackToLogsOnError
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities: { drop: [ALL] }
    volumeMounts:
      - { name: data, mountPath: /data }
      - { name: scratch, mountPath: /tmp, subPath: tmp }
      - { name: scratch, mountPath: /home/node, subPath: home }
      - { name: scratch, mountPath: /workspace, subPath: workspace }
volumes:
  - name: data
    persistentVolumeClaim:
      claimName: {{ .Values.data.existingClaim | default (include "wheelhouse.name" .) | quote }}
  - name: scratch
    emptyDir: {}
{{- end }}
