//! The presets as the `List` that `kubectl get -o json` prints.
//!
//! Only what the presets without pod rules or a network use is written.

use gangplank::{Name, Node, Pod, PodGroup, Queue, ResourceName, Test};
use serde_json::{Map, Value, json};

use crate::Cluster;

const VOLCANO: &str = "scheduling.volcano.sh/v1beta1";

/// The cluster's queues, nodes, groups and pods as one `List`.
pub fn list(cluster: &Cluster) -> Value {
    let mut items: Vec<_> = cluster.queues.iter().map(queue).collect();
    items.extend(cluster.nodes.iter().map(node));
    for (gang, pods) in cluster.gangs() {
        items.push(group(gang));
        items.extend(pods.iter().map(|member| pod(member, gang)));
    }
    list_of(items)
}

/// The cluster's nodes, and Volcano Jobs of two pods each that have none created yet.
pub fn small_jobs(cluster: &Cluster, jobs: usize) -> Value {
    let resources = json!({"requests": {"cpu": "1", "memory": "1Gi"}});
    let pod = json!({"containers": [{"name": "main", "image": "trainer", "resources": resources}]});
    let job = |number| {
        json!({
            "apiVersion": "batch.volcano.sh/v1alpha1", "kind": "Job",
            "metadata": {"name": format!("job-{number}"), "namespace": "default"},
            "spec": {"minAvailable": 2, "tasks": [{"name": "worker", "replicas": 2, "template": {"spec": pod}}]},
        })
    };
    list_of(cluster.nodes.iter().map(node).chain((0..jobs).map(job)).collect())
}

fn list_of(items: Vec<Value>) -> Value {
    let mut list = json!({"apiVersion": "v1", "kind": "List"});
    list["items"] = items.into();
    list
}

fn queue(queue: &Queue) -> Value {
    json!({
        "apiVersion": VOLCANO, "kind": "Queue", "metadata": {"name": queue.name},
        "spec": {"weight": queue.weight, "reclaimable": true, "capability": queue.capability},
        "status": {"state": "Open"},
    })
}

fn node(node: &Node) -> Value {
    let taints = node.taints.iter();
    let taints = taints.map(|t| json!({"key": t.key, "value": t.value, "effect": "NoSchedule"}));
    json!({
        "apiVersion": "v1", "kind": "Node", "metadata": {"name": node.name, "labels": node.labels},
        "spec": {"taints": taints.collect::<Value>()},
        "status": {
            "allocatable": node.allocatable, "capacity": node.allocatable,
            "conditions": [{"type": "Ready", "status": "True"}],
        },
    })
}

fn group(group: &PodGroup) -> Value {
    json!({
        "apiVersion": VOLCANO, "kind": "PodGroup", "metadata": metadata(&group.name, group),
        "spec": {"minMember": group.min_member, "queue": group.terms.queue},
    })
}

fn pod(pod: &Pod, group: &PodGroup) -> Value {
    let mut metadata = metadata(&pod.name, group);
    metadata["labels"] = json!(pod.spec.labels);
    metadata["annotations"] = json!({"scheduling.k8s.io/group-name": bare(&group.name), "volcano.sh/task-spec": pod.task});
    let gpus = pod.spec.request.iter().filter(|(name, _)| **name == ResourceName::GPU);
    let limits: Map<_, _> =
        gpus.map(|(name, n)| (name.to_string(), json!(name.quantity(n)))).collect();
    let resources = json!({"requests": pod.spec.request, "limits": limits});
    let mut spec = json!({
        "schedulerName": "volcano", "priority": pod.spec.priority,
        "containers": [{"name": "main", "image": "trainer", "resources": resources}],
    });
    if let Some(rules) = &pod.spec.node_rules {
        for required in &rules.selector.requirements {
            if let Test::In(values) = &required.test {
                spec["nodeSelector"][required.key.as_str()] = json!(values.first());
            }
        }
        let tolerations = rules.tolerations.iter();
        spec["tolerations"] = tolerations
            .map(|t| json!({"key": t.key, "operator": "Exists", "effect": "NoSchedule"}))
            .collect();
    }
    if let Some(node) = &pod.node {
        spec["nodeName"] = json!(node);
    }
    let phase = if pod.node.is_some() { "Running" } else { "Pending" };
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec, "status": {"phase": phase}})
}

fn metadata(name: &Name, group: &PodGroup) -> Value {
    let seconds = group.terms.created.unwrap_or_default().as_millis() / 1000;
    let (day, hour, minute) = (1 + seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60);
    let created = format!("2026-01-{day:02}T{hour:02}:{minute:02}:{:02}Z", seconds % 60);
    json!({"name": bare(name), "uid": bare(name), "namespace": "default", "creationTimestamp": created})
}

fn bare(name: &Name) -> &str {
    name.trim_start_matches("default/")
}
