{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $blocked := $policy.blockedRanges }}
{{- if $policy.findApiServer }}
{{- range (lookup "discovery.k8s.io/v1" "EndpointSlice" "default" "kubernetes").endpoints }}
{{- range .addresses }}
{{- if not (contains ":" .) }}
{{- $blocked = append $blocked (printf "%s/32" .) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "wheelhouse.workspacesMetadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "wheelhouse.runnerLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  # A runner never dials the server. Models, tools and previews all use the server's one connection.
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: {{ .Release.Namespace | quote }} }
          podSelector:
            matchLabels: {{- include "wheelhouse.serverLabels" . | nindent 14 }}
      ports:
        - { protocol: TCP, port: 7420 }
  egress:
    - to: {{ toJson $policy.dns }}
      ports:
        - { protocol: UDP, port: 53 }
        - { protocol: TCP, port: 53 }
    {{- /* No IPv6: a cluster's own pods have global addresses there, which no fixed list could leave out. */}}
    {{- if $policy.internet }}
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except:
              # Private networks.
              - 10.0.0.0/8
              - 172.16.0.0/12
              - 192.168.0.0/16
              # Other ranges that clusters give to pods and Services.
              - 100.64.0.0/10
              - 198.18.0.0/15
              - 240.0.0.0/4
              - 34.118.224.0/20
              # Where clouds hand out a node's credentials.
              - 169.254.0.0/16
              - 168.63.129.16/32
              - 192.0.0.0/24
              {{- range uniq $blocked }}
              - {{ . }}
              {{- end }}
    {{- end }}
    {{- range $policy.allow }}
    - {{ toJson . }}
    {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "wheelhouse.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "wheelhouse.serverLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: {}
          podSelector:
            matchExpressions:
              - { key: app.kubernetes.io/managed-by, operator: NotIn, values: [wheelhouse] }
        {{- /* A load balancer, or a controller on its node's network, is not a pod. */}}
        {{- range .Values.trustedProxies }}
        - ipBlock: { cidr: "{{ . }}{{ if not (contains "/" .) }}/{{ contains ":" . | ternary 128 32 }}{{ end }}" }
        {{- end }}
      ports:
        - { protocol: TCP, port: 4280 }
        {{- with include "wheelhouse.previewPorts" . | fromJsonArray }}
        - { protocol: TCP, port: {{ first . }}, endPort: {{ last . }} }
        {{- end }}
{{- end }}
