apiVersion: v1
kind: Node
metadata: {name: n, labels: {}}
spec: {unschedulable: false}
status: {allocatable: {cpu: '11.5'}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: e, creationTimestamp: '2026-03-02T08:00:00Z'}
spec: {minMember: 12}
status: {conditions: []}
---
apiVersion: v1
kind: Pod
metadata: {name: e0, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1000m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e1, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1001m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e2, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1002m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e3, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1003m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e4, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1004m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e5, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1005m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e6, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1006m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e7, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1007m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e8, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1008m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e9, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1009m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e10, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1010m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e11, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1011m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e12, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1012m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e13, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1013m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e14, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1014m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e15, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1015m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e16, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1016m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e17, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1017m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e18, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1018m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e19, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1019m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e20, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1020m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e21, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1021m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e22, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1022m}}}]}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {name: e23, annotations: {scheduling.k8s.io/group-name: e}}
spec: {schedulerName: volcano, containers: [{name: m, image: x, resources: {requests: {cpu: 1023m}}}]}
status: {phase: Pending}
