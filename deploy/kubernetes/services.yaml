apiVersion: v1
kind: Service
metadata:
  name: curvet
spec:
  selector:
    app.kubernetes.io/name: curvet
  ports:
    - { name: grpc, port: 9767, targetPort: grpc }
    - { name: http, port: 9768, targetPort: http }
---
# Resolves to every ready replica, for gRPC clients that spread their calls.
apiVersion: v1
kind: Service
metadata:
  name: curvet-replicas
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: curvet
  ports:
    - { name: grpc, port: 9767, targetPort: grpc }
    - { name: metrics, port: 9769, targetPort: metrics }
---
# Resolves to every replica, ready or not, for Prometheus.
apiVersion: v1
kind: Service
metadata:
  name: curvet-all
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: curvet
  ports:
    - { name: metrics, port: 9769, targetPort: metrics }
