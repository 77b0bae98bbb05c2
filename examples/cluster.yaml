# A small GPU cluster that two teams share. Try:
#   gangplank plan examples/cluster.yaml
#   gangplank explain research/pretrain examples/cluster.yaml
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata: {name: cpu-1, labels: {pool: general}}
  status: {allocatable: {cpu: 32, memory: 128Gi, pods: 110}}
- apiVersion: v1
  kind: Node
  metadata: {name: gpu-1, labels: {pool: h100}}
  status: &eight-gpus {allocatable: {cpu: 96, memory: 768Gi, nvidia.com/gpu: 8, pods: 110}}
- apiVersion: v1
  kind: Node
  metadata: {name: gpu-2, labels: {pool: h100}}
  status: *eight-gpus
- apiVersion: v1
  kind: Node
  metadata: {name: gpu-3, labels: {pool: h100}}
  status: *eight-gpus
- apiVersion: v1
  kind: Node
  metadata: {name: gpu-4, labels: {pool: h100}}
  status: *eight-gpus
- apiVersion: v1
  kind: Node
  metadata: {name: gpu-5, labels: {pool: h100}}
  spec:
    taints: [{key: burn-in, effect: NoSchedule}]
  status: *eight-gpus
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: research}
spec: {weight: 3}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: product}
spec:
  weight: 1
  capability: {nvidia.com/gpu: 8}
---
# Already running.
apiVersion: v1
kind: Pod
metadata:
  name: serving
  namespace: product
  creationTimestamp: "2026-03-02T06:00:00Z"
  annotations: {scheduling.volcano.sh/queue-name: product}
spec:
  schedulerName: volcano
  nodeName: gpu-1
  containers:
  - name: server
    image: model-server
    resources: {requests: {cpu: 48, memory: 384Gi}, limits: {nvidia.com/gpu: 6}}
status: {phase: Running}
---
# Starts: all three pods at once.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: finetune, namespace: research, creationTimestamp: "2026-03-02T09:00:00Z"}
spec:
  queue: research
  tasks:
  - name: coordinator
    replicas: 1
    template:
      spec:
        nodeSelector: {pool: general}
        containers:
        - name: coordinator
          image: trainer
          resources: {requests: {cpu: 1500m, memory: 4Gi}}
  - name: worker
    replicas: 2
    template:
      spec:
        nodeSelector: {pool: h100}
        containers:
        - name: worker
          image: trainer
          resources: {requests: {cpu: 32, memory: 256Gi}, limits: {nvidia.com/gpu: 4}}
---
# Waits: it needs three whole nodes, and two are left.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: pretrain, namespace: research, creationTimestamp: "2026-03-02T09:05:00Z"}
spec:
  queue: research
  tasks:
  - name: worker
    replicas: 3
    template:
      spec:
        nodeSelector: {pool: h100}
        containers:
        - name: worker
          image: trainer
          resources: {requests: {cpu: 64, memory: 512Gi}, limits: {nvidia.com/gpu: 8}}
---
# Waits: the nodes have room, but its queue does not.
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: evaluate, namespace: product, creationTimestamp: "2026-03-02T09:10:00Z"}
spec:
  queue: product
  tasks:
  - name: shard
    replicas: 4
    template:
      spec:
        nodeSelector: {pool: h100}
        containers:
        - name: shard
          image: evaluator
          resources: {requests: {cpu: 8, memory: 48Gi}, limits: {nvidia.com/gpu: 1}}
