apiVersion: v1
kind: Node
metadata: {name: n, labels: {}}
spec: {unschedulable: false}
status: {allocatable: {cpu: '8'}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: b, creationTimestamp: '2026-03-02T08:00:00Z'}
spec: {minMember: 1}
status: {conditions: []}
---
apiVersion: v1
kind: Pod
metadata: {name: b0, annotations: {scheduling.k8s.io/group-name: b}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '6'}}, ports: [{containerPort: 80, hostPort: 80}]}], nodeName: n}
status: {phase: Running}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: x, creationTimestamp: '2026-03-02T08:00:00Z'}
spec: {minMember: 1}
status: {conditions: []}
---
apiVersion: v1
kind: Pod
metadata: {name: x0, annotations: {scheduling.k8s.io/group-name: x}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '4'}}, ports: [{containerPort: 80, hostPort: 80}]}]}
status: {phase: Pending}
