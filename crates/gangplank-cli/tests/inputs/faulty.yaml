apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: too-high}
spec:
  minAvailable: 5
  tasks:
  - name: worker
    replicas: 3
    template: {spec: {containers: [{name: main, resources: {requests: {cpu: 1}}}]}}
---
apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: raised}
spec:
  minAvailable: 2
  tasks:
  - name: worker
    replicas: 4
    minAvailable: 3
    template: {spec: {containers: [{name: main, resources: {requests: {memory: 0.5Gi}}}]}}
---
apiVersion: scheduling.volcano.sh/v1beta1
kind: Queue
metadata: {name: team}
spec:
  capability:
    memory: 64GB
