//! The smallest nodes and pods that the API server takes.

use serde_json::{Value, json};

/// Where the objects of a kind are, in the default namespace.
pub fn collection(kind: &str) -> &'static str {
    match kind {
        "Node" => "/api/v1/nodes",
        "Pod" => "/api/v1/namespaces/default/pods",
        "PodDisruptionBudget" => "/apis/policy/v1/namespaces/default/poddisruptionbudgets",
        "PodGroup" => "/apis/scheduling.volcano.sh/v1beta1/namespaces/default/podgroups",
        "PriorityClass" => "/apis/scheduling.k8s.io/v1/priorityclasses",
        "Queue" => "/apis/scheduling.volcano.sh/v1beta1/queues",
        _ => panic!("unknown kind {kind}"),
    }
}

pub fn node(name: &str, cpus: u32) -> Value {
    json!({
        "kind": "Node",
        "metadata": {"name": name},
        "status": {"allocatable": {"cpu": cpus.to_string(), "memory": "64Gi", "pods": "110"}},
    })
}

pub fn pod(name: &str, cpus: u32, scheduler: &str) -> Value {
    let resources = json!({"requests": {"cpu": cpus.to_string(), "memory": "1Gi"}});
    json!({
        "kind": "Pod",
        "metadata": {"name": name},
        "spec": {
            "schedulerName": scheduler,
            "containers": [{"name": "main", "image": "none", "resources": resources}],
        },
    })
}

/// Panics if a node holds more CPUs than it has. The API server checks no capacity on a bind.
pub fn check_capacity(nodes: &[Value], pods: &[Value]) {
    let cpus = |amounts: &Value| amounts["cpu"].as_str().unwrap().parse::<u32>().unwrap();
    for node in nodes {
        let name = &node["metadata"]["name"];
        let held: u32 = pods
            .iter()
            .filter(|pod| pod["spec"]["nodeName"] == *name && pod["status"]["phase"] != "Succeeded")
            .map(|pod| cpus(&pod["spec"]["containers"][0]["resources"]["requests"]))
            .sum();
        assert!(held <= cpus(&node["status"]["allocatable"]), "node {name} holds {held} CPUs");
    }
}
