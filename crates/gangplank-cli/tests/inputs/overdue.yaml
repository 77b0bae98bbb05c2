# A group that has been blocked since nine o'clock.
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Node, metadata: {name: n1}, status: {allocatable: {cpu: 8}}}
- apiVersion: v1
  kind: Pod
  metadata: {name: running}
  spec:
    schedulerName: volcano
    nodeName: n1
    containers: &six-cpus [{name: main, resources: {requests: {cpu: 6}}}]
  status: {phase: Running}
- apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata: {name: blocked}
  spec: {minMember: 1}
  status:
    conditions: [{type: Unschedulable, status: "True", lastTransitionTime: "2026-03-02T09:00:00Z"}]
- apiVersion: v1
  kind: Pod
  metadata: {name: blocked-0, annotations: {scheduling.k8s.io/group-name: blocked}}
  spec: {schedulerName: volcano, containers: *six-cpus}
