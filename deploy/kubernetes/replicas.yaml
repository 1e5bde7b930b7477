# The replicas are interchangeable. Each has a volume only so that its signing log outlives it.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: curvet
spec:
  # The autoscaler sets the number of replicas.
  serviceName: curvet-replicas
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app.kubernetes.io/name: curvet
  template:
    metadata:
      labels:
        app.kubernetes.io/name: curvet
    spec:
      automountServiceAccountToken: false
      # They would be variables named CURVET_..., among the settings.
      enableServiceLinks: false
      # Longer than the pause before a stop, limits.drain_time and limits.stop_timeout together.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 9767
        runAsGroup: 9767
        fsGroup: 9767
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: curvet
      containers:
        - name: curvetd
          image: curvet
          # Variables and not flags, so that a command run by `kubectl exec` has them too.
          envFrom:
            - configMapRef:
                name: curvet-settings
          env:
            - name: CURVET_DATABASE
              valueFrom:
                secretKeyRef: { name: curvet-database, key: url }
            - { name: CURVET_DATA_DIR, value: /var/lib/curvet }
            - { name: CURVET_MASTER_KEY_FILE, value: /run/secrets/curvet/master.key }
            - { name: CURVET_ADMIN_TOKEN_FILE, value: /run/secrets/curvet/admin-token }
            - { name: CURVET_TLS_CERT_FILE, value: /run/secrets/curvet/tls.crt }
            - { name: CURVET_TLS_KEY_FILE, value: /run/secrets/curvet/tls.key }
            # So that every gRPC client has been asked to leave before a replica stops.
            - { name: CURVET_LIMITS_CONNECTION_AGE, value: 30s }
            - { name: CURVET_LIMITS_DRAIN_TIME, value: 36s }
            - { name: CURVET_GRPC_LISTEN, value: "0.0.0.0:9767" }
            - { name: CURVET_HTTP_LISTEN, value: "0.0.0.0:9768" }
            - { name: CURVET_METRICS_LISTEN, value: "0.0.0.0:9769" }
          ports:
            - { name: grpc, containerPort: 9767 }
            - { name: http, containerPort: 9768 }
            - { name: metrics, containerPort: 9769 }
          # The metrics port never asks for a client certificate, which the kubelet lacks.
          startupProbe:
            httpGet: { scheme: HTTPS, port: metrics, path: /healthz }
            periodSeconds: 2
            failureThreshold: 150 # A first start may migrate the schema.
          livenessProbe:
            httpGet: { scheme: HTTPS, port: metrics, path: /healthz }
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { scheme: HTTPS, port: metrics, path: /readyz }
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            preStop:
              sleep: { seconds: 5 } # Until the Service sends no new connections here.
          resources:
            requests: { cpu: "1", memory: 4Gi }
            limits: { memory: 4Gi } # Equal to the request, which rules out swap.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /var/lib/curvet }
            - { name: secrets, mountPath: /run/secrets/curvet, readOnly: true }
      volumes:
        - name: secrets
          projected:
            defaultMode: 0o440 # Root owns the files, and fsGroup reads them.
            sources:
              - secret: { name: curvet-master-key }
              - secret: { name: curvet-tls }
              - secret: { name: curvet-database }
              # Only the first start reads it.
              - secret: { name: curvet-admin-token, optional: true }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
