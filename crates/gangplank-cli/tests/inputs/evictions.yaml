# A queue tree with an unmet guarantee, a preemption, and a group that may not evict.
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 8, memory: 24Gi}}}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 100}
- apiVersion: scheduling.volcano.sh/v1beta1
  kind: Queue
  metadata: {name: lab}
  spec:
    capability: {cpu: 8}
    deserved: {cpu: 8, nvidia.com/gpu: 2}
    guarantee: {resource: {nvidia.com/gpu: 2}}
- {apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: speech}, spec: {parent: lab}}
- apiVersion: scheduling.volcano.sh/v1beta1
  kind: Queue
  metadata: {name: vision}
  spec: {parent: lab, podGroupNumber: 3}
- apiVersion: v1
  kind: Pod
  metadata: {name: sweep, annotations: {scheduling.volcano.sh/queue-name: vision}}
  spec:
    schedulerName: volcano
    nodeName: n1
    containers: &six-cpus [{name: main, resources: {requests: {cpu: 6, memory: 1.5Gi}}}]
  status: {phase: Running}
- apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata: {name: deadline}
  spec:
    queue: vision
    priorityClassName: urgent
    tasks: [{name: worker, replicas: 1, template: {spec: {containers: *six-cpus}}}]
- apiVersion: batch.volcano.sh/v1alpha1
  kind: Job
  metadata: {name: transcribe}
  spec:
    queue: speech
    tasks: [{name: worker, replicas: 1, template: {spec: {containers: *six-cpus}}}]
