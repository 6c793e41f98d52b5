# Two daemons that serve the WARs of one shared volume, with their HTTP sessions in Redis. See docs/install.md.
#
#   kubectl create secret generic insula --from-literal=admin-token="$(openssl rand -hex 24)"
#   kubectl apply -f packaging/kubernetes/
apiVersion: v1
kind: ConfigMap
metadata:
  name: insula
data:
  insula.yaml: |
    listen: 0.0.0.0:8080
    admin:
      listen: 0.0.0.0:8081          # for probes and scrapes; no Service exposes it
    data_dir: /var/lib/insula
    watch_dir: /bundles
    http:
      trusted_proxies: []           # the network of your ingress controller's pods
    app_defaults:
      sessions:
        redis: {address: "insula-redis:6379"}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: insula-bundles
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 5Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: insula
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {app.kubernetes.io/name: insula}
  template:
    metadata:
      labels: {app.kubernetes.io/name: insula}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8081"
        prometheus.io/path: /metrics
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: insula}
      containers:
        - name: insula
          image: registry.example/insula:0.1.0  # where you pushed the Dockerfile's image
          env:
            - name: INSULA_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: {name: insula, key: admin-token}
          ports:
            - {name: http, containerPort: 8080}
            - {name: admin, containerPort: 8081}
          resources:  # the heap is half the limit, unless vm.heap says otherwise
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 2Gi}
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
          lifecycle:
            preStop:  # SIGTERM closes the port, so the Service must first have stopped using it
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/insula, readOnly: true}
            - {name: bundles, mountPath: /bundles, readOnly: true}
            - {name: data, mountPath: /var/lib/insula}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: insula}}
        - {name: bundles, persistentVolumeClaim: {claimName: insula-bundles}}
        - {name: data, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: insula
spec:
  selector: {app.kubernetes.io/name: insula}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: insula
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: insula}
