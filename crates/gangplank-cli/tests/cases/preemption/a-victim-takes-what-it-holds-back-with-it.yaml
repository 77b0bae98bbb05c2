apiVersion: v1
kind: Node
metadata: {name: n, labels: {}}
spec: {unschedulable: false}
status: {allocatable: {cpu: '8'}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: a}
spec: {deserved: {cpu: '4'}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: b}
spec: {deserved: {cpu: '4'}, guarantee: {resource: {cpu: '4'}}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: v, creationTimestamp: '2026-03-02T08:00:00Z'}
spec: {minMember: 1, queue: b, minResources: {cpu: '8'}}
status: {conditions: []}
---
apiVersion: v1
kind: Pod
metadata: {name: v0, annotations: {scheduling.k8s.io/group-name: v}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '1'}}}], nodeName: n}
status: {phase: Running}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: s, creationTimestamp: '2026-03-02T08:00:00Z'}
spec: {minMember: 1, queue: a}
status: {conditions: []}
---
apiVersion: v1
kind: Pod
metadata: {name: s0, annotations: {scheduling.k8s.io/group-name: s}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '4'}}}]}
status: {phase: Pending}
