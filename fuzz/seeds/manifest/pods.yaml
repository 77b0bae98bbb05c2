apiVersion: v1
kind: Pod
metadata:
  name: p-1
  namespace: ml
  uid: u2
  resourceVersion: "7"
  labels: {app: a}
  annotations: {gpu-fraction: "0.5", volcano.sh/task-priority: "3", volcano.sh/network-topology-mode: soft}
spec:
  schedulerName: volcano
  priorityClassName: high
  hostNetwork: true
  activeDeadlineSeconds: 600
  overhead: {cpu: 250m}
  resources: {limits: {memory: 2Gi}}
  initContainers:
  - &side {name: s, restartPolicy: Always, resources: {limits: {cpu: 1}}, ports: [{containerPort: 80}]}
  containers:
  - {<<: *side, name: c, ports: [{hostPort: 81, protocol: UDP}]}
  tolerations: [{key: gpu, operator: Exists, effect: NoSchedule}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: size, operator: Gt, values: ["4"]}]}]
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 5
        podAffinityTerm:
          topologyKey: zone
          labelSelector: {}
          matchLabelKeys: [app]
          namespaceSelector: {matchLabels: {team: ml}}
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, labelSelector: {matchLabels: {app: a}}}]
status:
  conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, lastTransitionTime: "2026-03-02T09:00:00Z"}]
  containerStatuses: [{name: c, resources: {requests: {cpu: 2}}}]
---
apiVersion: v1
kind: Namespace
metadata: {name: ml, labels: {team: ml}}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 100
globalDefault: true
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: b}
spec: {selector: {}}
status: {disruptionsAllowed: 1}
