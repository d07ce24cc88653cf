apiVersion: v1
kind: ServiceAccount
metadata: {{- include "wheelhouse.metadata" . | nindent 2 }}
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "wheelhouse.workspacesMetadata" . | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, get, list, delete]
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [create, get, list, patch, delete]
  # Each pod's credential, which the server writes and never reads.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create, delete]
  # Why a pod or its volume is not coming.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "wheelhouse.workspacesMetadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ include "wheelhouse.name" . }}-workspaces
subjects:
  - kind: ServiceAccount
    name: {{ include "wheelhouse.name" . }}
    namespace: {{ .Release.Namespace | quote }}
