//! Objects from an API server convert as their manifests read.

use gangplank_kube::Converter;
use gangplank_model::Blocker;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::write::*;

fn typed<T: DeserializeOwned>(value: &Value) -> T {
    T::deserialize(value).unwrap()
}

fn pod_json(annotations: Value, scheduler: &str, cpu: &str, node: Option<&str>) -> Value {
    let containers = json!([{"name": "c", "resources": {"requests": {"cpu": cpu}}}]);
    let spec = json!({"schedulerName": scheduler, "priorityClassName": "high", "nodeName": node, "containers": containers});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "uid": "u", "annotations": annotations}, "spec": spec})
}

#[test]
fn a_pod_converts_as_it_reads() {
    let pod = pod_json(json!({"scheduling.k8s.io/group-name": "g"}), "volcano", "1500m", None);
    let class = json!({"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "high"}, "value": 4});
    let mut converter = Converter::new("volcano");
    assert_eq!(converter.upsert_priority_class(&typed(&class)), []);
    let read = clean(&[pod.to_string(), class.to_string()]).pods.remove(0);
    assert_eq!(converter.pod(&typed(&pod)).object, Some((read, None)));

    converter.remove_priority_class("high");
    assert_eq!(codes(&converter.pod(&typed(&pod)).diagnostics), ["UnknownPriorityClass"]);
    assert_eq!(Converter::new("other").pod(&typed(&pod)).object.unwrap().0.group, None);
}

#[test]
fn an_invalid_pod_is_set_aside_unless_it_is_bound() {
    let convert =
        |node| Converter::new("s").pod(&typed(&pod_json(json!({}), "s", "lots", node))).object;
    assert_eq!(convert(None), None);
    assert_eq!(convert(Some("n1")).unwrap().1.unwrap().name, "default/pod/p");
}

#[test]
fn part_of_a_gpu_is_unsupported_until_the_host_asks_for_it() {
    let pod = typed(&pod_json(json!({"gpu-fraction": "0.5"}), "s", "1", None));
    let node = typed(
        &json!({"metadata": {"name": "n1"}, "status": {"allocatable": {"nvidia.com/gpu": "2"}}}),
    );
    for (mut converter, shared) in
        [(Converter::new("s"), false), (Converter::new("s").shared_gpus(), true)]
    {
        assert_eq!(converter.pod(&pod).object.unwrap().0.spec.unsupported.is_none(), shared);
        assert_eq!(converter.node(&node).object.unwrap().devices.is_some(), shared);
    }
}

#[test]
fn a_group_takes_a_blocker_from_its_queue_until_that_is_gone() {
    let volcano = |kind, spec| json!({"apiVersion": VOLCANO, "kind": kind, "metadata": {"name": "a"}, "spec": spec});
    let queue = volcano("Queue", json!({"affinity": {"nodeGroupAffinity": {"required": ["x"]}}}));
    let group = volcano("PodGroup", json!({"minMember": 1, "queue": "a"}));
    let mut converter = Converter::new("s");
    assert!(converter.queue(&queue).object.is_some());
    assert!(matches!(
        converter.pod_group(&group).object.unwrap().terms.blocker,
        Some(Blocker::Unsupported(_))
    ));
    converter.remove_queue("a");
    assert_eq!(converter.pod_group(&group).object.unwrap().terms.blocker, None);
    assert_eq!(codes(&converter.queue(&group).diagnostics), ["Unreadable"]);
}
