apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: a.example.org
    labels: {kubernetes.io/hostname: a, topology.kubernetes.io/zone: north, disk: ssd}
  spec:
    taints:
    - {key: dedicated, value: data, effect: NoSchedule}
    - {key: soft, effect: PreferNoSchedule}
  status:
    capacity: {cpu: "8", memory: 32Gi}
    allocatable: {cpu: 7910m, memory: 31457280Ki, pods: "110", amd.com/gpu: "2"}
- apiVersion: v1
  kind: Node
  metadata:
    name: b
    labels: {kubernetes.io/hostname: b, topology.kubernetes.io/zone: north}
  status:
    allocatable: {cpu: "4", memory: 8Gi, pods: "3"}
- apiVersion: v1
  kind: Node
  metadata:
    name: c
    labels: {kubernetes.io/hostname: c, topology.kubernetes.io/zone: south}
  spec: {unschedulable: true}
  status:
    allocatable: {cpu: "4", memory: 8Gi, pods: "110"}
- apiVersion: v1
  kind: Node
  metadata:
    name: d
    labels: {kubernetes.io/hostname: d, topology.kubernetes.io/zone: south}
  status:
    allocatable: {cpu: "4", memory: 8Gi, pods: "110"}
- apiVersion: v1
  kind: Pod
  metadata: {name: dns, namespace: kube-system}
  spec:
    nodeName: b
    overhead: {cpu: 10m}
    initContainers:
    - {name: sidecar, restartPolicy: Always, resources: {requests: {cpu: 100m}}}
    - {name: setup, resources: {requests: {cpu: 200m, memory: 1Gi}}}
    containers:
    - {name: dns, resources: {requests: {cpu: 300m, memory: 70Mi}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: done, namespace: default}
  spec:
    nodeName: b
    containers:
    - {name: job, resources: {requests: {cpu: "3"}}}
  status: {phase: Succeeded}
- apiVersion: v1
  kind: Pod
  metadata: {name: web-6d4b-x2, namespace: default, labels: {app: web}}
  spec:
    nodeName: d
    containers:
    - {name: web, resources: {requests: {cpu: 1500m}}}
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata: {name: web-6d4b-y7, namespace: default, labels: {app: web}}
  spec:
    nodeName: c
    containers:
    - {name: web, resources: {requests: {cpu: 1500m}}}
  status: {phase: Running}
