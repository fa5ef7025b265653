# The web tier
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: &l {app: web}}
spec:
  replicas: 3
  selector: {matchLabels: *l}
  template:
    metadata:
      labels:
        <<: *l
        canary: false
    spec:
      nodeSelector:
        kubernetes.io/os: linux
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - labelSelector:
              matchExpressions:
              - {key: app, operator: In, values: [web, db]}
            topologyKey: kubernetes.io/hostname
      initContainers:
      - name: migrate
        image: web:1
        resources: {requests: {cpu: 1500m}}
      containers:
      - name: web
        image: "web:1"
        args:
        - >-
          a long
          text
        - |
          x: y
        resources:
          requests: {cpu: 0.5, memory: 1Gi}
      - name: proxy
        image: proxy:1
        resources:
          limits:
            cpu: 250m   # comment
            memory: 128M
---
apiVersion: v1
kind: Service
metadata:
  name: web
---
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  selector:
    matchLabels:
      app: db
  template:
    metadata:
      labels:
        app: db
    spec:
      tolerations:
      - key: dedicated
        value: data
        effect: NoSchedule
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions:
              - key: disk
                operator: In
                values: [ssd, nvme]
      containers:
      - name: db
        image: postgres:16
        resources:
          requests:
            cpu: "2"
            memory: 12Gi
