apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: curvet
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: curvet
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels:
              curvet/client: "true"
      ports: [{ port: grpc }, { port: http }]
    - from:
        - namespaceSelector:
            matchLabels:
              curvet/monitoring: "true"
      ports: [{ port: metrics }]
  egress:
    - to:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: kube-system
      ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    # Add `to`, with your PostgreSQL's address or namespace.
    - ports: [{ port: 5432 }]
    # The issuers of workloads' JWTs, and applications' back channels. A cluster's own issuer is its
    # API server, often on 6443 behind its Service. Add `to`, if their addresses are fixed.
    - ports: [{ port: 443 }, { port: 6443 }]
    # Add `to`, with your mail server's address. Without mail, remove this.
    - ports: [{ port: 465 }, { port: 587 }]
