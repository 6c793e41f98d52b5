# One Redis for the HTTP sessions, which only Insula's pods can reach. Leave it out if you have one already.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: insula-redis
spec:
  serviceName: insula-redis
  selector:
    matchLabels: {app.kubernetes.io/name: insula-redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: insula-redis}
    spec:
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, runAsUser: 999, fsGroup: 999}
      containers:
        - name: redis
          image: redis:7
          args: [--appendonly, "yes"]
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            exec: {command: [redis-cli, ping]}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: insula-redis
spec:
  selector: {app.kubernetes.io/name: insula-redis}
  ports:
    - {name: redis, port: 6379}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: insula-redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: insula-redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: insula}
