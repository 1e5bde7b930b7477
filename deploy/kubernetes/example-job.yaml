# A client that signs, and holds no secret of curvet's. Copy its account, variables and volume to
# your own pods. docs/operating/deploy.md says how to make its role.
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    curvet/client: "true" # for curvet's network policy
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: checkout, namespace: shop }
---
apiVersion: batch/v1
kind: Job
metadata: { name: sign, namespace: shop }
spec:
  template:
    spec:
      serviceAccountName: checkout
      automountServiceAccountToken: false
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: sign
          image: registry.example.com/curvet:0.1.0
          command: [curvet, sign, --key, shop-orders, /run/secrets/curvet/ca.pem] # Any file will do.
          env:
            - { name: CURVET_SERVER, value: "curvet.curvet.svc:9767" }
            - { name: CURVET_CA_FILE, value: /run/secrets/curvet/ca.pem }
            - { name: CURVET_ROLE, value: checkout }
            - { name: CURVET_JWT_FILE, value: /run/secrets/curvet/jwt }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            # Without subPath, which would hide each new JWT that the kubelet writes.
            - { name: curvet, mountPath: /run/secrets/curvet, readOnly: true }
      volumes:
        - name: curvet
          projected:
            sources:
              # With an audience of its own, the JWT is of no use against the cluster's API.
              - serviceAccountToken: { path: jwt, audience: curvet, expirationSeconds: 600 }
              - configMap: { name: curvet-ca }
