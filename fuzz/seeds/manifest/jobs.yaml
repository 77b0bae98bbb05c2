apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: j, uid: u1}
spec:
  minAvailable: 4
  runningEstimate: 1h30m
  tasks:
  - name: w
    replicas: 4
    partitionPolicy: {totalPartitions: 2, partitionSize: 2, minPartitions: 1}
    template: &template
      spec: {schedulerName: volcano, containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}
  - {name: l, replicas: 1, dependsOn: {name: [w]}, template: *template}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: PodGroup
metadata: {name: j-u1, ownerReferences: [{apiVersion: batch.volcano.sh/v1alpha1, kind: Job, name: j}]}
spec: {minMember: 4, minTaskMember: {w: 2}, subGroupPolicy: [{name: w, matchLabelKeys: [k]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: j-w-0, uid: u3, annotations: {scheduling.k8s.io/group-name: j-u1}}
spec: {nodeName: n1, containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}
status: {phase: Running, startTime: "2026-03-02T09:00:00Z"}
---
apiVersion: batch/v1
kind: Job
metadata: {name: k}
spec:
  parallelism: 2
  template:
    spec: {schedulerName: volcano, containers: [{resources: {requests: {cpu: 500m, memory: 1.5Gi}}}]}
