# Required. The address that people open, such as https://ide.example.com/.
baseUrl: ""

# Built from deploy/Dockerfile. The server and the workspaces both run it.
image:
  # Required.
  repository: ""
  # The chart's appVersion if empty.
  tag: ""
  pullPolicy: IfNotPresent
  # Names of Secrets, which must exist in both namespaces.
  pullSecrets: []

# The Secret and key that hold a postgres:// address. Without one, the database is SQLite on the data volume.
database:
  secret: ""
  key: DATABASE_URL

# Names of Secrets whose keys become the server's variables: provider keys, the OIDC secret.
envSecrets: []
# Variables that are not secret, such as WHEELHOUSE_MODEL.
env: {}

# The addresses or ranges that the ingress controller or load balancer connects from. Their X-Forwarded-For is believed.
trustedProxies: []

server:
  # A second server that waits to take over. It needs PostgreSQL.
  standby: false
  # Stops the server, and leaves one idle pod with its volume and variables, for move-to-postgres or restore.
  maintenance: false
  resources:
    requests: { cpu: 500m, memory: 512Mi }
    limits: { memory: 2Gi }
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""

# The server's data folder. It stays when the release is uninstalled.
data:
  existingClaim: ""
  size: 20Gi
  storageClass: ""
  # With ReadWriteOnce the standby shares the server's node. With ReadWriteMany it prefers another.
  accessMode: ReadWriteOnce

workspaces:
  # <the release's namespace>-workspaces if empty.
  namespace: ""
  # It enforces the restricted Pod Security profile, and stays when the release is uninstalled.
  createNamespace: true
  # An image built FROM the server's, with your team's compilers and tools. The server's if empty.
  image: ""
  resources:
    requests: { cpu: 250m, memory: 1Gi }
    limits: { cpu: "2", memory: 4Gi }
  size: 10Gi
  storageClass: ""
  idleSeconds: 600
  startSeconds: 300
  # A ResourceQuota's `hard`, such as { pods: "50", requests.storage: 1Ti }.
  quota: {}
  # Any of labels, annotations, nodeSelector, tolerations, affinity, runtimeClassName and priorityClassName.
  pod: {}

ingress:
  enabled: false
  className: ""
  # The Secret with the certificate for the host of baseUrl.
  tlsSecret: ""
  # For ingress-nginx. Other controllers ignore these, and need their own for long responses and large uploads.
  annotations:
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-request-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-body-size: 2g
    nginx.ingress.kubernetes.io/proxy-read-timeout: "3600"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "3600"
    # Sign-in, invitation and share links carry their secret in the query.
    nginx.ingress.kubernetes.io/enable-access-log: "false"

previews:
  # The origin of a previewed app, such as https://p{port}.ide.example.com. Without it, previews cannot be reached.
  url: ""
  # How many apps can be previewed at once. Each takes a port, from 4100 up, and a host name.
  count: 16
  # The Secret with a certificate for those host names.
  tlsSecret: ""

networkPolicy:
  enabled: true
  # Whether workspaces reach public IPv4 addresses, as git and package managers need.
  internet: true
  # Public ranges to close as well, such as those of your nodes or of the cluster's public API endpoint.
  blockedRanges: []
  # Closes the addresses behind the `kubernetes` Service, which helm looks up with the installer's rights.
  findApiServer: true
  # More NetworkPolicy egress rules for workspaces, such as for a git server on your own network.
  allow: []
  # Where workspaces resolve names, as NetworkPolicy peers.
  dns:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: kube-system }
      podSelector:
        matchLabels: { k8s-app: kube-dns }
