apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: hi}
value: 100
---
apiVersion: v1
kind: Node
metadata: {name: n, labels: {}}
spec: {unschedulable: false}
status: {allocatable: {cpu: '8'}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: l, creationTimestamp: '2026-03-02T08:00:00Z'}
spec: {minMember: 1}
status: {conditions: []}
---
apiVersion: v1
kind: Pod
metadata: {name: l0, annotations: {scheduling.k8s.io/group-name: l}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '5'}}}], nodeName: n}
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata: {name: l1, annotations: {scheduling.k8s.io/group-name: l}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '3'}}}], nodeName: n}
status: {phase: Running}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: h, creationTimestamp: '2026-03-02T08:00:00Z'}
spec: {minMember: 1, priorityClassName: hi}
status: {conditions: []}
---
apiVersion: v1
kind: Pod
metadata: {name: h0, annotations: {scheduling.k8s.io/group-name: h}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '4'}}}]}
status: {phase: Pending}
