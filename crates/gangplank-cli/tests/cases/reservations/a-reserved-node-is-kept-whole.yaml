apiVersion: v1
kind: Node
metadata: {name: n, labels: {}}
spec: {unschedulable: false}
status: {allocatable: {cpu: '10'}}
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
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '1', memory: '0'}}}], nodeName: n}
status: {phase: Running}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: w, creationTimestamp: '2026-03-02T08:00:00Z'}
spec: {minMember: 2}
status: {conditions: [{type: Unschedulable, status: 'True', lastTransitionTime: '2026-03-02T08:00:00Z'}]}
---
apiVersion: v1
kind: Pod
metadata: {name: w0, annotations: {scheduling.k8s.io/group-name: w}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '6'}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: w1, annotations: {scheduling.k8s.io/group-name: w}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '6'}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Node
metadata: {name: m, labels: {}}
spec: {unschedulable: false}
status: {allocatable: {cpu: '10'}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: c, creationTimestamp: '2026-03-02T08:00:00Z'}
spec: {minMember: 1}
status: {conditions: []}
---
apiVersion: v1
kind: Pod
metadata: {name: c0, annotations: {scheduling.k8s.io/group-name: c}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '8'}}}], nodeName: m}
status: {phase: Running}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: s, creationTimestamp: '2026-03-02T10:00:00Z'}
spec: {minMember: 1}
status: {conditions: []}
---
apiVersion: v1
kind: Pod
metadata: {name: s0, annotations: {scheduling.k8s.io/group-name: s}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: '3'}}}]}
status: {phase: Pending}
