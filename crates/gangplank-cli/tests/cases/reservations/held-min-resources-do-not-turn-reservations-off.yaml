apiVersion: v1
kind: Node
metadata: {name: n, labels: {}}
spec: {unschedulable: false}
status: {allocatable: {cpu: '8'}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: base, creationTimestamp: '2026-03-02T08:00:00Z'}
spec: {minMember: 1, minResources: {cpu: '5'}}
status: {conditions: []}
---
apiVersion: v1
kind: Pod
metadata: {name: b0, annotations: {scheduling.k8s.io/group-name: base}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '4'}}}], nodeName: n}
status: {phase: Running}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: small, creationTimestamp: '2026-03-02T10:00:00Z'}
spec: {minMember: 1}
status: {conditions: []}
---
apiVersion: v1
kind: Pod
metadata: {name: s0, annotations: {scheduling.k8s.io/group-name: small}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '2'}}}]}
status: {phase: Pending}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: wide, creationTimestamp: '2026-03-02T08:00:00Z'}
spec: {minMember: 2}
status: {conditions: [{type: Unschedulable, status: 'True', lastTransitionTime: '2026-03-02T08:00:00Z'}]}
---
apiVersion: v1
kind: Pod
metadata: {name: w0, annotations: {scheduling.k8s.io/group-name: wide}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '4'}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: w1, annotations: {scheduling.k8s.io/group-name: wide}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '4'}}}]}
status: {phase: Pending}
